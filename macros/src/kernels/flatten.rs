//! Makes one text of a program's files and all that they include, with `#line` marks.
//!
//! clang's preprocessor says which file each `#include` means. All other directives are kept for
//! the device's compiler.

use std::collections::{BTreeSet, VecDeque};
use std::fmt::Write;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use clang::{Entity, EntityKind};

use super::compiler::Compiler;

/// The most text that a program can have, in bytes.
const LIMIT: usize = 8 << 20;

/// One file or inline text of a program.
pub enum Piece {
    File(PathBuf),
    Text { name: &'static str, text: String },
}

pub struct Flat {
    pub text: String,
    pub files: BTreeSet<PathBuf>,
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
    /// Whether a second inclusion of the target has no effect.
    guarded: bool,
}

/// A file's text. Bytes that are not UTF-8 become escapes, which mean the same in a literal, and
/// nothing in a comment.
pub fn read(path: &Path) -> Result<String, String> {
    let mut bytes = Vec::new();
    let read =
        File::open(path).and_then(|file| file.take(LIMIT as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|error| format!("cannot read `{}`: {error}", path.display()))?;
    if bytes.len() > LIMIT {
        return Err(too_long(&path.display().to_string()));
    }
    if bytes.contains(&0) {
        return Err(format!(
            "`{}` holds NUL bytes: if it is UTF-16, save it as UTF-8",
            path.display()
        ));
    }
    let escaped =
        |bytes: &[u8]| bytes.iter().map(|byte| format!("\\{byte:03o}")).collect::<String>();
    let text: String = bytes
        .utf8_chunks()
        .map(|chunk| chunk.valid().to_owned() + &escaped(chunk.invalid()))
        .collect();
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

fn too_long(name: &str) -> String {
    format!("with `{name}`, the source is above the limit of {} MiB", LIMIT >> 20)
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
    let flat = Flat { text: String::new(), files: BTreeSet::new() };
    let mut joiner = Joiner { root, pending, flat, open: Vec::new() };

    let mut first_line = 0;
    for piece in pieces {
        match piece {
            Piece::File(path) => {
                let listed = joiner.pending.pop_front();
                let (target, guarded) = listed.map_or((None, false), |it| (it.target, it.guarded));
                joiner.include(&target.unwrap_or(path.clone()), guarded)?;
                first_line += 1;
            }
            Piece::Text { name, text } => {
                joiner.append(name, &compiler.main, text, first_line)?;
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
    let unit = compiler.parse_with(outline, &flags)?;
    let describe = |directive: Entity| {
        let range = directive.get_range()?;
        let (start, end) =
            (range.get_start().get_file_location(), range.get_end().get_file_location());
        let target = directive.get_file();
        Some(Include {
            from: start.file.filter(|_| !range.is_in_system_header())?.get_path(),
            lines: (start.line as usize - 1, end.line as usize - 1),
            end_column: end.column as usize - 1,
            target: target.map(|file| file.get_path()),
            guarded: target.is_some_and(|file| file.is_include_guarded()),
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
    /// In the order that the preprocessor reached them.
    pending: VecDeque<Include>,
    flat: Flat,
    /// The files that are being appended, outermost first.
    open: Vec<PathBuf>,
}

impl Joiner<'_> {
    fn name(&self, path: &Path) -> String {
        path.strip_prefix(self.root).unwrap_or(path).display().to_string()
    }

    fn include(&mut self, path: &Path, guarded: bool) -> Result<(), String> {
        let seen = !self.flat.files.insert(path.to_owned());
        if seen && guarded {
            return Ok(());
        }
        // clang gives up at a depth of 200. A file may include itself a few times on purpose.
        if self.open.iter().filter(|open| *open == path).count() > 16 {
            let start = self.open.iter().rposition(|open| open == path).unwrap_or(0);
            let cycle: Vec<_> = self.open[start..].iter().map(|it| self.name(it)).collect();
            return Err(format!(
                "include cycle: {} -> {}; add an include guard",
                cycle.join(" -> "),
                cycle[0]
            ));
        }
        self.open.push(path.to_owned());
        self.append(&self.name(path), path, &read(path)?, 0)?;
        self.open.pop();
        Ok(())
    }

    /// Appends `text`, which clang saw at `first_line` of `path`.
    fn append(
        &mut self,
        name: &str,
        path: &Path,
        text: &str,
        first_line: usize,
    ) -> Result<(), String> {
        let mark = |line: usize| format!("\n#line {} {}\n", line + 1, c_string(name));
        self.flat.text += &mark(0);
        let mut directive = None;
        for (number, line) in text.split('\n').enumerate() {
            let here =
                |next: &mut Include| next.from == path && next.lines.0 == first_line + number;
            // A missing file is left for the parse that follows, which names its line.
            directive = directive
                .or_else(|| self.pending.pop_front_if(here).filter(|it| it.target.is_some()));
            let Some(include) = &directive else {
                self.flat.text += line;
                self.flat.text += "\n";
                continue;
            };
            if first_line + number == include.lines.1 {
                if let Some(target) = &include.target {
                    self.include(target, include.guarded)?;
                }
                self.flat.text += &mark(number);
                // What follows the file's name may start a comment that goes on.
                self.flat.text += line
                    .get(include.end_column..)
                    .unwrap_or_default()
                    .trim_start_matches(|c| c != '/');
                self.flat.text += "\n";
                directive = None;
            }
        }
        if self.flat.text.len() > LIMIT { Err(too_long(name)) } else { Ok(()) }
    }
}

fn c_string(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}
