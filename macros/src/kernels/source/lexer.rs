//! The tokens and directives of a text, in all branches of its `#if`s, from clang's lexer.

use std::ops::Range;

use clang::source::SourceRange;
use clang::token::{Token, TokenKind};

use super::compiler::Compiler;
use super::edits::span;
use super::{diagnostics, reserved};

/// With this in front, clang loads a text without parsing it.
const SKIP_ALL: &str = "#if 0\n";
const HASHES: [&str; 3] = ["#", "%:", "??="];

/// A line for the preprocessor, such as `#include "a.h"`.
pub struct Directive {
    pub name: String,
    /// The identifiers and keywords after the name.
    pub words: Vec<String>,
    /// From the `#` to the end of the last token.
    pub range: Range<usize>,
    /// Where the first token after the name starts.
    pub operand: usize,
    /// The line of the `#`, from 0.
    pub line: usize,
    /// Its place among the text's tokens.
    tokens: Range<usize>,
}

impl Directive {
    pub fn opens_branch(&self) -> bool {
        matches!(&*self.name, "if" | "ifdef" | "ifndef")
    }

    pub fn is_alternative(&self) -> bool {
        matches!(&*self.name, "else" | "elif" | "elifdef" | "elifndef")
    }

    pub fn ends_branch(&self) -> bool {
        self.name == "endif" || self.is_alternative()
    }

    pub fn is_pragma_once(&self) -> bool {
        self.name == "pragma" && self.words == ["once"]
    }

    pub fn defined_macro(&self) -> Option<&String> {
        self.words.first().filter(|_| self.name == "define")
    }
}

pub struct Lexed {
    pub directives: Vec<Directive>,
    /// Whether all code lies in one `#ifndef`, which defines its macro first.
    pub has_guard: bool,
    /// The offset of the first token that a user's source may not hold, and why.
    fault: Option<(usize, String)>,
}

impl Lexed {
    pub fn new(compiler: &Compiler, text: &str) -> Result<Self, String> {
        let skipped = format!("{SKIP_ALL}{text}");
        let unit = compiler.load(&skipped)?;
        let file = unit.get_file(&compiler.main).ok_or("libclang lost the source")?;
        let [start, end] =
            [SKIP_ALL.len(), skipped.len()].map(|offset| file.get_offset_location(offset as u32));
        let all = SourceRange::new(start, end).tokenize();
        let lexemes = all.into_iter().map(|token| Lexeme {
            kind: token.get_kind(),
            spelling: token.get_spelling(),
            token,
        });
        let stream =
            Lexemes { text, reserved: compiler.dialect.reserved, lexemes: lexemes.collect() };
        let directives = stream.directives();
        Ok(Self {
            has_guard: stream.has_guard(&directives),
            fault: stream.fault(&directives),
            directives,
        })
    }

    /// Refuses reserved names, and strings that were not saved as UTF-8.
    pub fn check(&self, name: &str, text: &str) -> Result<(), String> {
        let Some((offset, problem)) = &self.fault else { return Ok(()) };
        Err(diagnostics::in_file(name, text, *offset, problem))
    }
}

struct Lexeme<'tu> {
    kind: TokenKind,
    /// That of a word has its line splices, trigraphs and universal character names resolved.
    spelling: String,
    token: Token<'tu>,
}

impl Lexeme<'_> {
    /// Too slow to ask of every token.
    fn range(&self) -> Range<usize> {
        let Range { start, end } = span(self.token.get_range());
        start - SKIP_ALL.len()..end - SKIP_ALL.len()
    }

    fn is_code(&self) -> bool {
        self.kind != TokenKind::Comment
    }

    fn is_word(&self) -> bool {
        matches!(self.kind, TokenKind::Identifier | TokenKind::Keyword)
    }
}

struct Lexemes<'a> {
    text: &'a str,
    reserved: &'a [&'a str],
    lexemes: Vec<Lexeme<'a>>,
}

impl Lexemes<'_> {
    fn directives(&self) -> Vec<Directive> {
        let hashes =
            (0..self.lexemes.len()).filter(|&it| HASHES.contains(&&*self.lexemes[it].spelling));
        hashes
            .filter(|&hash| self.starts_line(hash))
            .filter_map(|hash| self.directive(hash))
            .collect()
    }

    fn directive(&self, hash: usize) -> Option<Directive> {
        let end = (hash + 1..).find(|&it| it == self.lexemes.len() || self.follows_break(it))?;
        let code: Vec<_> = self.lexemes[hash..end].iter().filter(|it| it.is_code()).collect();
        let [first, name, operands @ ..] = &code[..] else { return None };
        let range = first.range().start..code.last()?.range().end;
        Some(Directive {
            name: name.spelling.clone(),
            words: operands
                .iter()
                .filter(|it| it.is_word())
                .map(|it| it.spelling.clone())
                .collect(),
            operand: operands.first().map_or(range.end, |it| it.range().start),
            range,
            line: first.token.get_location().get_file_location().line as usize - 2,
            tokens: hash..end,
        })
    }

    /// Whether only comments stand before this token on its line.
    fn starts_line(&self, index: usize) -> bool {
        let comments = self.lexemes[..index].iter().rev().take_while(|it| !it.is_code()).count();
        (index - comments..=index).any(|it| it == 0 || self.follows_break(it))
    }

    /// Whether a line ends, with no backslash, between this token and the one before.
    fn follows_break(&self, index: usize) -> bool {
        let gap = self.lexemes[index - 1].range().end..self.lexemes[index].range().start;
        let mut ended_lines = self.text[gap].rsplit('\n').skip(1);
        ended_lines.any(|line| line.trim().is_empty())
    }

    fn has_guard(&self, directives: &[Directive]) -> bool {
        let [first, second, inner @ .., last] = directives else { return false };
        let mut outside =
            self.lexemes[..first.tokens.start].iter().chain(&self.lexemes[last.tokens.end..]);
        let mut depth = 0;
        let stays_inside = inner.iter().all(|it| {
            depth += i32::from(it.opens_branch()) - i32::from(it.name == "endif");
            depth > 0 || depth == 0 && !it.is_alternative()
        });
        first.name == "ifndef"
            && first.words.first() == second.defined_macro()
            && last.name == "endif"
            && stays_inside
            && !outside.any(Lexeme::is_code)
    }

    fn fault(&self, directives: &[Directive]) -> Option<(usize, String)> {
        // File names and messages are not code.
        let is_prose = |index| {
            let mut around = directives.iter().filter(|it| it.tokens.contains(&index));
            around.any(|it| matches!(&*it.name, "include" | "error" | "warning"))
        };
        self.lexemes.iter().enumerate().find_map(|(index, lexeme)| {
            let problem = match lexeme.kind {
                TokenKind::Identifier => reserved::check(&lexeme.spelling, self.reserved).err(),
                TokenKind::Literal => self.check_literal(index).err(),
                _ => None,
            };
            problem.filter(|_| !is_prose(index)).map(|problem| (lexeme.range().start, problem))
        })
    }

    fn check_literal(&self, index: usize) -> Result<(), String> {
        let spelling = &self.lexemes[index].spelling;
        let Some(string) = spelling.strip_prefix('"') else { return Ok(()) };
        if string.contains(char::REPLACEMENT_CHARACTER) {
            return Err("this string is not valid UTF-8: save the file as UTF-8".into());
        }
        let introducer = self.lexemes[..index].iter().rev().filter(|it| it.is_code()).nth(1);
        match introducer.map(|it| &*it.spelling) {
            Some("asm" | "__asm" | "__asm__") => {
                reserved::check(string.trim_end_matches('"'), self.reserved)
            }
            _ => Ok(()),
        }
    }
}
