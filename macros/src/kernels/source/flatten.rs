//! Makes one text of a program's files and all that they include, with `#line` marks.
//!
//! clang's preprocessor says which file each `#include` means. All other directives are kept for
//! the device's compiler, which may take other branches, so their includes are embedded too.

use std::collections::{BTreeSet, VecDeque};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use clang::{Entity, EntityKind};

use super::compiler::Compiler;
use super::file::{LIMIT, read, too_long};
use super::lexer::{Directive, Lexed};

/// One file or inline text of a program.
pub enum Piece {
    File(PathBuf),
    Text { name: &'static str, text: String },
}

#[derive(Default)]
pub struct FlatSource {
    pub text: String,
    /// Every file that went into the text.
    pub files: Vec<PathBuf>,
    /// The macros that it defines, in any branch.
    pub macros: BTreeSet<String>,
    /// The names that its `#if`s test.
    pub tested: BTreeSet<String>,
    /// The macros that named a file to include.
    pub naming_files: BTreeSet<String>,
    /// The includes that were left out.
    pub missing: Vec<Missing>,
}

/// A header that was not found.
#[derive(PartialEq)]
pub struct Missing {
    pub name: String,
    pub is_quoted: bool,
}

/// An `#include` that the preprocessor reached.
struct Include {
    from: PathBuf,
    /// From 0.
    line: usize,
    /// `None` if it was not found.
    target: Option<PathBuf>,
}

pub fn flatten(
    compiler: &Compiler,
    root: &Path,
    pieces: &[Piece],
    dirs: &[PathBuf],
) -> Result<FlatSource, String> {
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
    let (flat, open, branches) = (FlatSource::default(), Vec::new(), vec![Vec::new()]);
    let mut flattener = Flattener { compiler, root, dirs, pending, flat, open, branches };

    let mut first_line = 0;
    for piece in pieces {
        match piece {
            Piece::File(path) => {
                let listed = flattener.pending.pop_front().and_then(|it| it.target);
                flattener.include(listed.as_ref().unwrap_or(path))?;
                first_line += 1;
            }
            Piece::Text { text, .. } if text.is_empty() => first_line += 1,
            Piece::Text { name, text } => {
                let lexed = Lexed::new(compiler, text)?;
                flattener.append(name, &compiler.main, text, first_line, &lexed)?;
                first_line += text.split('\n').count();
            }
        }
    }
    Ok(flattener.flat)
}

fn find_includes(
    compiler: &Compiler,
    outline: &str,
    dirs: &[PathBuf],
) -> Result<VecDeque<Include>, String> {
    let flags: Vec<_> = dirs.iter().map(|dir| format!("-I{}", dir.display())).collect();
    let unit = compiler.preprocess(outline, &flags)?;
    let mut own = BTreeSet::from([compiler.main.clone()]);
    let describe = |directive: Entity| {
        let range = directive.get_range()?;
        let start = range.get_start().get_file_location();
        let from = start.file.filter(|_| !range.is_in_system_header())?.get_path();
        let mut target = directive.get_file().map(|file| file.get_path());
        // clang also searches `CPATH`, where a cluster's modules put the headers that are built in.
        if compiler.dialect.builtins.is_some() {
            let (name, folder) =
                (directive.get_name()?, from.parent().filter(|_| own.contains(&from))?);
            let mut folders = dirs.iter().map(PathBuf::as_path).chain([folder]);
            target = target.filter(|path| folders.any(|it| real(&it.join(&name)) == real(path)));
            own.extend(target.clone());
        }
        Some(Include { from, line: start.line as usize - 1, target })
    };
    let directives = unit.get_entity().get_children().into_iter();
    Ok(directives
        .filter(|it| it.get_kind() == EntityKind::InclusionDirective)
        .filter_map(describe)
        .collect())
}

struct Flattener<'a> {
    compiler: &'a Compiler<'a>,
    root: &'a Path,
    dirs: &'a [PathBuf],
    /// In the order that the preprocessor reached them.
    pending: VecDeque<Include>,
    flat: FlatSource,
    /// The files that are being appended, outermost first.
    open: Vec<PathBuf>,
    /// For each open `#if` branch, the guarded files in it, which it need not hold twice.
    branches: Vec<Vec<PathBuf>>,
}

impl Flattener<'_> {
    fn name(&self, path: &Path) -> String {
        path.strip_prefix(self.root).unwrap_or(path).display().to_string()
    }

    fn include(&mut self, path: &Path) -> Result<(), String> {
        let real = real(path);
        if self.branches.iter().flatten().any(|it| *it == real) {
            return Ok(());
        }
        let text = read(path)?;
        let lexed = Lexed::new(self.compiler, &text)?;
        let is_once = lexed.directives.iter().any(Directive::is_pragma_once);
        if let Some(branch) = self.branches.last_mut().filter(|_| lexed.has_guard || is_once) {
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
        self.append(&self.name(path), path, &text, 0, &lexed)?;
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
        lexed: &Lexed,
    ) -> Result<(), String> {
        lexed.check(name, text)?;
        let mark = |line: usize| format!("\n#line {} {}\n", line + 1, c_string(name));
        self.flat.text += &mark(0);
        let (mut done, mut depth) = (0, -i32::from(lexed.has_guard));
        for directive @ Directive { range, line, .. } in &lexed.directives {
            self.note(directive, &mut depth);
            let target = self.target(path, first_line + line, directive, text);
            let is_left_out = target.is_none() && self.leave_out(directive, text);
            let is_replaced = target.is_some() || is_left_out || directive.is_pragma_once();
            // A branch that is skipped takes its marks with it, but its lines still count.
            if is_replaced || done > 0 && directive.ends_branch() {
                self.flat.text += &text[done..if is_replaced { range.start } else { range.end }];
                target.iter().try_for_each(|target| self.include(target))?;
                self.flat.text += &mark(line + text[range.clone()].matches('\n').count());
                done = range.end;
            }
        }
        self.flat.text += &text[done..];
        self.flat.text += "\n";
        if self.flat.text.len() > LIMIT { Err(too_long(name)) } else { Ok(()) }
    }

    /// `depth` counts the open branches of one file, and is negative outside its guard.
    fn note(&mut self, directive: &Directive, depth: &mut i32) {
        self.flat.macros.extend(directive.defined_macro().cloned());
        if directive.ends_branch() {
            self.branches.truncate(self.branches.len() - usize::from(*depth > 0));
            *depth -= 1;
        }
        if directive.opens_branch() || directive.is_alternative() {
            *depth += 1;
            self.branches.extend((*depth > 0).then(Vec::new));
            self.flat.tested.extend(directive.words.iter().cloned());
        }
    }

    /// Whether the language does without the header that a directive has not found.
    fn leave_out(&mut self, directive: &Directive, text: &str) -> bool {
        let operand = &text[directive.operand..directive.range.end];
        let name = operand.strip_prefix(['"', '<']).and_then(|it| it.split(['"', '>']).next());
        let missing = (name.filter(|_| directive.name == "include"))
            .map(|name| Missing { name: name.into(), is_quoted: operand.starts_with('"') })
            .filter(self.compiler.dialect.may_be_missing);
        let is_left_out = missing.is_some();
        let new = missing.filter(|it| !self.flat.missing.contains(it));
        self.flat.missing.extend(new);
        is_left_out
    }

    /// The file to embed for a directive at `line` of `from`. A missing one is left for the parse
    /// that follows, which names its line.
    fn target(
        &mut self,
        from: &Path,
        line: usize,
        directive: &Directive,
        text: &str,
    ) -> Option<PathBuf> {
        let quoted = text[directive.operand..directive.range.end].strip_prefix(['"', '<']);
        if let Some(reached) = self.pending.pop_front_if(|it| it.from == from && it.line == line) {
            if quoted.is_none() {
                self.flat.naming_files.extend(directive.words.iter().cloned());
            }
            return reached.target;
        }
        let (name, _) = quoted.filter(|_| directive.name == "include")?.split_once(['"', '>'])?;
        let mut dirs = from.parent().into_iter().chain(self.dirs.iter().map(PathBuf::as_path));
        let path = dirs.find_map(|dir| Some(dir.join(name)).filter(|it| it.is_file()))?;
        let is_known = self.branches.iter().flatten().any(|it| *it == real(&path));
        let can_embed = is_known || !self.open.contains(&real(&path)) && read(&path).is_ok();
        can_embed.then_some(path)
    }
}

/// One name for a file that can be reached by several.
fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn c_string(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}
