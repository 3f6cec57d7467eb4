//! Changes to a text that keep its lines in place, and the positions that they are made at.

use std::ops::Range;

use clang::Entity;
use clang::source::{SourceLocation, SourceRange};
use clang::token::TokenKind;

#[derive(Default)]
pub struct Edits(Vec<(Range<usize>, String)>);

impl Edits {
    pub fn replace(&mut self, range: Range<usize>, with: impl Into<String>) {
        self.0.push((range, with.into()));
    }

    pub fn insert(&mut self, at: usize, text: impl Into<String>) {
        self.replace(at..at, text);
    }

    /// An edit within a replaced range is dropped. Insertions at one place keep their order.
    pub fn apply(mut self, text: &str) -> String {
        self.0.sort_by_key(|(range, _)| (range.start, !range.is_empty(), usize::MAX - range.end));
        let (mut edited, mut done) = (String::with_capacity(text.len()), 0);
        for (range, with) in self.0 {
            if range.start >= done {
                edited += &text[done..range.start];
                edited += &with;
                edited.extend(text[range.clone()].matches('\n'));
                done = range.end;
            }
        }
        edited + &text[done..]
    }
}

/// Where a location is in the text. Within a macro, that is somewhere in the macro's use.
pub fn offset(location: SourceLocation) -> usize {
    location.get_file_location().offset as usize
}

pub fn span(range: SourceRange) -> Range<usize> {
    offset(range.get_start())..offset(range.get_end())
}

pub fn span_of(entity: Entity) -> Range<usize> {
    entity.get_range().map_or(0..0, span)
}

pub fn name_offset(entity: Entity) -> usize {
    entity.get_location().map_or(0, offset)
}

/// The tokens of the whole text, as written.
pub struct Tokens<'a> {
    text: &'a str,
    spans: Vec<Range<usize>>,
}

impl<'a> Tokens<'a> {
    pub fn new(whole: Option<SourceRange>, text: &'a str) -> Self {
        let tokens = whole.map(|range| range.tokenize()).unwrap_or_default();
        let code = tokens.iter().filter(|token| token.get_kind() != TokenKind::Comment);
        Self { text, spans: code.map(|token| span(token.get_range())).collect() }
    }

    /// Those that start at `offset` or later.
    pub fn from(&self, offset: usize) -> impl Iterator<Item = (Range<usize>, &'a str)> {
        let first = self.spans.partition_point(|span| span.start < offset);
        self.spans[first..].iter().map(|span| (span.clone(), &self.text[span.clone()]))
    }

    /// The last one that starts before `offset`.
    pub fn before(&self, offset: usize) -> &'a str {
        let earlier = &self.spans[..self.spans.partition_point(|span| span.start < offset)];
        earlier.last().map_or("", |span| &self.text[span.clone()])
    }

    /// The tokens within `range` on one line, without comments.
    pub fn line(&self, range: Range<usize>) -> String {
        let (mut line, mut end) = (String::new(), range.start);
        for (span, token) in self.from(range.start).take_while(|(span, _)| span.end <= range.end) {
            line += if span.start > end { " " } else { "" };
            line += &token.replace("\\\n", "");
            end = span.end;
        }
        line
    }

    /// The ranges between the commas of the first parenthesised list from `offset` on.
    pub fn list(&self, offset: usize) -> Vec<Range<usize>> {
        let (mut items, mut depth, mut start) = (Vec::new(), 0, 0);
        for (span, token) in self.from(offset).skip_while(|(_, token)| *token != "(") {
            depth -= i32::from(matches!(token, ")" | "]" | "}"));
            if (depth == 0 && token == ")") || (depth == 1 && token == ",") {
                items.push(start..span.start);
            }
            if depth == 0 && token == ")" {
                break;
            } else if depth == 0 || (depth == 1 && token == ",") {
                start = span.end;
            }
            depth += i32::from(matches!(token, "(" | "[" | "{"));
        }
        items
    }
}
