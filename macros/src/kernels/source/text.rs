//! Source files as people save them, and the directives in them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// The most text that a program can have, in bytes.
pub const LIMIT: usize = 8 << 20;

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

pub fn too_long(name: &str) -> String {
    format!("with `{name}`, the source is above the limit of {} MiB", LIMIT >> 20)
}

/// A line for the preprocessor, such as `#include "a.h"`.
#[derive(Clone, Copy)]
pub struct Directive<'a> {
    /// Empty for any other line.
    pub name: &'a str,
    pub rest: &'a str,
    /// Whether the line has only space and comments.
    is_blank: bool,
}

impl Directive<'_> {
    pub fn opens_branch(self) -> bool {
        matches!(self.name, "if" | "ifdef" | "ifndef")
    }

    pub fn is_pragma_once(self) -> bool {
        self.name == "pragma" && self.rest.starts_with("once")
    }
}

/// One for each line, in branches that are taken or not.
pub fn directives(text: &str) -> Vec<Directive<'_>> {
    let mut in_comment = false;
    let directive = |line| {
        let starts_in_comment = in_comment;
        let is_blank = !has_code(line, &mut in_comment);
        let body = line.trim_start().strip_prefix('#').filter(|_| !starts_in_comment);
        let body = body.unwrap_or_default().trim_start();
        let (name, rest) =
            body.split_at(body.find(|c: char| !c.is_alphabetic()).unwrap_or(body.len()));
        Directive { name, rest: rest.trim_start(), is_blank }
    };
    text.split('\n').map(directive).collect()
}

fn has_code(line: &str, in_comment: &mut bool) -> bool {
    let (mut rest, mut quote, mut found) = (line.as_bytes(), None, false);
    loop {
        rest = match (rest, *in_comment, quote) {
            ([], ..) | ([b'/', b'/', ..], false, None) => return found,
            ([b'*', b'/', rest @ ..], true, _) | ([b'/', b'*', rest @ ..], false, None) => {
                *in_comment = !*in_comment;
                rest
            }
            ([b'\\', _, rest @ ..], _, Some(_)) => rest,
            ([mark @ (b'"' | b'\''), rest @ ..], false, _) if quote.is_none_or(|it| it == mark) => {
                quote = quote.xor(Some(mark));
                rest
            }
            ([byte, rest @ ..], ..) => {
                found |= !*in_comment && !byte.is_ascii_whitespace();
                rest
            }
        };
    }
}

/// Whether all code lies in one `#ifndef`, which defines its macro first.
pub fn has_guard(directives: &[Directive]) -> bool {
    let all: Vec<_> = directives.iter().filter(|it| !it.is_blank).collect();
    let [first, second, inner @ .., _] = &all[..] else { return false };
    let mut depth = 0;
    let stays_inside = inner.iter().all(|it| {
        depth += i32::from(it.opens_branch()) - i32::from(it.name == "endif");
        depth > 0 || depth == 0 && !it.name.starts_with("el")
    });
    let [tested, defined] = [first, second].map(|it| it.rest.split_whitespace().next());
    (first.name, second.name, tested) == ("ifndef", "define", defined) && stays_inside
}
