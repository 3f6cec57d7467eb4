//! Messages about a source, with its lines.

use std::fmt::Write;

use clang::diagnostic::{Diagnostic, Severity};
use clang::source::SourceLocation;
use clang::{Entity, EntityKind, TranslationUnit};

use super::compiler::MAIN;
use super::spelling::unqualified;

/// How many of clang's errors are shown.
const SHOWN: usize = 10;
/// How much of a line is shown on each side of an error.
const EXCERPT: usize = 100;
/// What to do about errors that have these words.
const HELP: [(&str, &str); 4] = [
    ("unknown type name", "name a Rust type by `use` in this module, or a macro in `define(...)`"),
    ("undeclared identifier", "if it is a macro that the host sets, name it in `defaults(...)`"),
    ("file not found", "add the header's folder to `include = [...]`"),
    ("poisoned identifier", "`constructor` and `destructor` are reserved names"),
];

/// The number of errors in a unit that was parsed from `text`, and a report of them with their lines.
pub fn errors(unit: &TranslationUnit, text: &str) -> Option<(usize, String)> {
    let mut all = unit.get_diagnostics();
    all.retain(|it| it.get_severity() >= Severity::Error);
    let describe = |it: &Diagnostic| {
        let (location, message) = (it.get_location(), it.get_text());
        match location.get_entity().and_then(forbidden_parameter) {
            Some((name, remedy)) => {
                let located = at(location, text, &format!("the parameter `{name}`: {message}"));
                format!("{located}\nhelp: its size depends on the device, so use `{remedy}`")
            }
            None => at(location, text, &message),
        }
    };
    (!all.is_empty()).then(|| (all.len(), join(all.iter().map(describe))))
}

/// The name of a parameter whose type kernels cannot take, which clang leaves out, and a better type.
fn forbidden_parameter(entity: Entity) -> Option<(String, &'static str)> {
    let ty = entity.get_type().filter(|_| entity.get_kind() == EntityKind::ParmDecl)?;
    let remedy = match unqualified(ty).as_str() {
        "bool" => "uchar",
        "size_t" | "uintptr_t" => "ulong",
        "ptrdiff_t" | "intptr_t" => "long",
        _ => return None,
    };
    Some((entity.get_name()?, remedy))
}

pub fn join(errors: impl ExactSizeIterator<Item = String>) -> String {
    let (count, mut joined) = (errors.len(), Vec::from_iter(errors.take(SHOWN)).join("\n"));
    if count > SHOWN {
        let _ = write!(joined, "\nand {} more errors", count - SHOWN);
    }
    for (words, help) in HELP {
        if joined.contains(words) {
            let _ = write!(joined, "\nhelp: {help}");
        }
    }
    joined
}

/// `file:line:column: message` and an excerpt, for a location in the unit parsed from `text`.
pub fn at(location: SourceLocation, text: &str, message: &str) -> String {
    let (file, line, column) = location.get_presumed_location();
    let expansion = location.get_expansion_location();
    let is_in_text = expansion.file.is_some_and(|it| it.get_path().ends_with(MAIN));
    match text.split_at_checked(expansion.offset as usize).filter(|_| is_in_text) {
        Some(halves) => format!("{file}:{line}:{column}: {message}\n{}", excerpt(halves)),
        None => message.to_owned(),
    }
}

/// The same for an offset in the text of one file.
pub fn in_file(file: &str, text: &str, offset: usize, message: &str) -> String {
    let halves @ (before, _) = text.split_at(offset);
    let line = before.matches('\n').count() + 1;
    let column = before.bytes().rev().take_while(|&byte| byte != b'\n').count() + 1;
    format!("{file}:{line}:{column}: {message}\n{}", excerpt(halves))
}

/// The line on which two halves of a text meet, with a caret below that place.
fn excerpt((before, after): (&str, &str)) -> String {
    let before: Vec<_> = before.chars().rev().take(EXCERPT).take_while(|&c| c != '\n').collect();
    let after = after.chars().take(EXCERPT).take_while(|&c| c != '\n');
    let line = before.iter().rev().copied().chain(after).collect::<String>().replace('\t', " ");
    format!("{line}\n{}^", " ".repeat(before.len()))
}
