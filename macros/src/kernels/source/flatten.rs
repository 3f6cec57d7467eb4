//! Makes one text of a program's files and all that they include, with `#line` marks.
//!
//! clang's preprocessor says which file each `#include` means. All other directives are kept for
//! the device's compiler, which may take other branches, so their includes are embedded too.

use std::collections::VecDeque;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use clang::{Entity, EntityKind};

use super::compiler::Compiler;
use super::text::{self, Directive, LIMIT, read, too_long};

/// One file or inline text of a program.
pub enum Piece {
    File(PathBuf),
    Text { name: &'static str, text: String },
}

pub struct Flat {
    pub text: String,
    pub files: Vec<PathBuf>,
}

/// An `#include` that the preprocessor reached.
struct Include {
    from: PathBuf,
    /// The first and the last line of the directive, from 0.
    lines: (usize, usize),
    /// Where on its last line it ends.
    end_column: usize,
    /// `None` if it was not found.
    target: Option<PathBuf>,
}

pub fn flatten(
    compiler: &Compiler,
    root: &Path,
    pieces: &[Piece],
    dirs: &[PathBuf],
) -> Result<Flat, String> {
    // Every piece is included from one outline, so that each file's own folder is searched first.
    let (mut outline, mut includes) = (String::new(), false);
    for piece in pieces {
        let (text, in_outline) = match piece {
            Piece::File(path) => (&read(path)?, &format!("#include \"{}\"", path.display())),
            Piece::Text { text, .. } => (text, text),
        };
        includes |= text.contains("include");
        let _ = writeln!(outline, "{in_outline}");
    }
    let pending = if includes { find_includes(compiler, &outline, dirs)? } else { VecDeque::new() };
    let flat = Flat { text: String::new(), files: Vec::new() };
    let mut joiner =
        Joiner { root, dirs, pending, flat, open: Vec::new(), branches: vec![Vec::new()] };

    let mut first_line = 0;
    for piece in pieces {
        match piece {
            Piece::File(path) => {
                let listed = joiner.pending.pop_front().and_then(|it| it.target);
                joiner.include(listed.as_ref().unwrap_or(path))?;
                first_line += 1;
            }
            Piece::Text { name, text } => {
                joiner.append(name, &compiler.main, text, first_line, false)?;
                first_line += text.split('\n').count();
            }
        }
    }
    Ok(joiner.flat)
}

fn find_includes(
    compiler: &Compiler,
    outline: &str,
    dirs: &[PathBuf],
) -> Result<VecDeque<Include>, String> {
    let flags: Vec<_> = dirs.iter().map(|dir| format!("-I{}", dir.display())).collect();
    let unit = compiler.preprocess(outline, &flags)?;
    let describe = |directive: Entity| {
        let range = directive.get_range()?;
        let (start, end) =
            (range.get_start().get_file_location(), range.get_end().get_file_location());
        Some(Include {
            from: start.file.filter(|_| !range.is_in_system_header())?.get_path(),
            lines: (start.line as usize - 1, end.line as usize - 1),
            end_column: end.column as usize - 1,
            target: directive.get_file().map(|file| file.get_path()),
        })
    };
    let directives = unit.get_entity().get_children().into_iter();
    Ok(directives
        .filter(|it| it.get_kind() == EntityKind::InclusionDirective)
        .filter_map(describe)
        .collect())
}

struct Joiner<'a> {
    root: &'a Path,
    dirs: &'a [PathBuf],
    /// In the order that the preprocessor reached them.
    pending: VecDeque<Include>,
    flat: Flat,
    /// The files that are being appended, outermost first.
    open: Vec<PathBuf>,
    /// For each open `#if` branch, the guarded files in it, which it need not hold twice.
    branches: Vec<Vec<PathBuf>>,
}

impl Joiner<'_> {
    fn name(&self, path: &Path) -> String {
        path.strip_prefix(self.root).unwrap_or(path).display().to_string()
    }

    fn include(&mut self, path: &Path) -> Result<(), String> {
        let (text, real) = (read(path)?, real(path));
        let directives = text::directives(&text);
        let (has_guard, is_once) =
            (text::has_guard(&directives), directives.iter().any(|it| it.is_pragma_once()));
        if self.branches.iter().flatten().any(|it| *it == real) {
            return Ok(());
        }
        if let Some(branch) = self.branches.last_mut().filter(|_| has_guard || is_once) {
            branch.push(real.clone());
        }
        // clang gives up at a depth of 200. A file may include itself a few times on purpose.
        if self.open.iter().filter(|open| **open == real).count() > 16 {
            let start = self.open.iter().rposition(|open| *open == real).unwrap_or(0);
            let cycle: Vec<_> = self.open[start..].iter().map(|it| self.name(it)).collect();
            return Err(format!(
                "include cycle: {} -> {}; add an include guard",
                cycle.join(" -> "),
                cycle[0]
            ));
        }
        if !self.flat.files.contains(&real) {
            self.flat.files.push(real.clone());
        }
        if is_once {
            let number = self.flat.files.iter().take_while(|it| **it != real).count();
            let _ = write!(
                self.flat.text,
                "\n#ifndef hetero_once_{number}\n#define hetero_once_{number}"
            );
        }
        self.open.push(real);
        self.append(&self.name(path), path, &text, 0, has_guard)?;
        self.open.pop();
        self.flat.text += if is_once { "\n#endif\n" } else { "" };
        Ok(())
    }

    /// Appends `text`, which clang saw at `first_line` of `path`.
    fn append(
        &mut self,
        name: &str,
        path: &Path,
        text: &str,
        first_line: usize,
        has_guard: bool,
    ) -> Result<(), String> {
        let mark = |line: usize| format!("\n#line {} {}\n", line + 1, c_string(name));
        self.flat.text += &mark(0);
        let (mut found, mut depth) = (None, -i32::from(has_guard));
        for (number, (line, directive)) in text.split('\n').zip(text::directives(text)).enumerate()
        {
            self.follow_branches(directive, &mut depth);
            let at = first_line + number;
            found = found.or_else(|| {
                match self.pending.pop_front_if(|next| next.from == path && next.lines.0 == at) {
                    // A missing file is left for the parse that follows, which names its line.
                    Some(reached) => Some((reached.target?, reached.lines.1, reached.end_column)),
                    None => self.unreached(path, line, directive).map(|(it, end)| (it, at, end)),
                }
            });
            if let Some((target, _, end_column)) = found.take_if(|(_, last, _)| *last == at) {
                self.include(&target)?;
                self.flat.text += &mark(number);
                // What follows the file's name may start a comment that goes on.
                self.flat.text +=
                    line.get(end_column..).unwrap_or_default().trim_start_matches(|c| c != '/');
            } else if directive.is_pragma_once() {
                self.flat.text += line.trim_start_matches(|c| c != '/');
            } else if found.is_none() {
                self.flat.text += line;
            }
            self.flat.text += "\n";
        }
        if self.flat.text.len() > LIMIT { Err(too_long(name)) } else { Ok(()) }
    }

    /// `depth` counts the open branches of one file, and is negative outside its guard.
    fn follow_branches(&mut self, directive: Directive, depth: &mut i32) {
        let starts_another = directive.name.starts_with("el");
        if directive.name == "endif" || starts_another {
            self.branches.truncate(self.branches.len() - usize::from(*depth > 0));
            *depth -= 1;
        }
        if directive.opens_branch() || starts_another {
            *depth += 1;
            self.branches.extend((*depth > 0).then(Vec::new));
        }
    }

    /// The file of an `#include` that clang did not reach, and the column where its name ends.
    fn unreached(&self, from: &Path, line: &str, directive: Directive) -> Option<(PathBuf, usize)> {
        let quoted =
            directive.rest.strip_prefix(['"', '<']).filter(|_| directive.name == "include");
        let (name, after) = quoted?.split_once(['"', '>'])?;
        let mut dirs = from.parent().into_iter().chain(self.dirs.iter().map(PathBuf::as_path));
        let path = dirs.find_map(|dir| Some(dir.join(name)).filter(|it| it.is_file()))?;
        let is_known = self.branches.iter().flatten().any(|it| *it == real(&path));
        let can_embed = is_known || !self.open.contains(&real(&path)) && read(&path).is_ok();
        can_embed.then(|| (path, line.len() - after.len()))
    }
}

/// One name for a file that can be reached by several.
fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn c_string(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}
