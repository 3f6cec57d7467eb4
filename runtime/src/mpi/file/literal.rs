//! The Python literals that a `.npy` header is written in.

use std::iter::Peekable;
use std::str::Chars;

#[derive(Debug, PartialEq)]
pub enum Literal {
    Text(String),
    /// A number, `True` or `False`.
    Word(String),
    /// A tuple, a list, or the keys and values of a dictionary by turns.
    List(Vec<Literal>),
}

const DEEPEST: usize = 100;

impl Literal {
    pub fn parse(text: &str) -> Option<Self> {
        let mut rest = text.trim().chars().peekable();
        next(&mut rest, 0).filter(|_| rest.peek().is_none())
    }

    /// The value of a dictionary's key.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::List(items) = self else { return None };
        items
            .as_chunks()
            .0
            .iter()
            .find_map(|[name, value]| (*name == Self::Text(key.into())).then_some(value))
    }

    /// A tuple of numbers.
    pub fn shape(&self) -> Option<Vec<usize>> {
        let Self::List(items) = self else { return None };
        // Python 2 wrote an `L` after them.
        items
            .iter()
            .map(
                |it| {
                    if let Self::Word(it) = it {
                        it.trim_end_matches('L').parse().ok()
                    } else {
                        None
                    }
                },
            )
            .collect()
    }
}

fn next(rest: &mut Peekable<Chars>, depth: usize) -> Option<Literal> {
    match rest.next().filter(|_| depth < DEEPEST)? {
        '(' | '[' | '{' => {
            let mut items = Vec::new();
            loop {
                while rest.next_if(|&it| it.is_whitespace() || matches!(it, ',' | ':')).is_some() {}
                if rest.next_if(|it| matches!(it, ')' | ']' | '}')).is_some() {
                    return Some(Literal::List(items));
                }
                items.push(next(rest, depth + 1)?);
            }
        }
        quote @ ('\'' | '"') => Some(Literal::Text(rest.take_while(|&it| it != quote).collect())),
        first if first.is_alphanumeric() => {
            let others = std::iter::from_fn(|| rest.next_if(|it| it.is_alphanumeric()));
            Some(Literal::Word([first].into_iter().chain(others).collect()))
        }
        _ => None,
    }
}
