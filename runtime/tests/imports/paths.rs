//! The paths that source text names. Tokens are read, so that macros' bodies count too.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// One path, as it is written.
pub struct Mention {
    /// The module that it stands in, from the crate's root.
    pub within: Vec<String>,
    pub path: Vec<String>,
    /// The name that it gets, if it is in a `use`.
    pub used_as: Option<String>,
}

/// Those in the `source` of `module`, but not in its unit tests, which may use anything.
pub fn mentions(module: &[String], source: &str) -> Vec<Mention> {
    let mut found = Vec::new();
    walk(module, source.parse().unwrap(), &mut found);
    found
}

fn walk(module: &[String], stream: TokenStream, found: &mut Vec<Mention>) {
    let tokens = Vec::from_iter(stream);
    let mut rest = &tokens[..];
    while let [first, after @ ..] = rest {
        rest = match (first, after) {
            (TokenTree::Ident(word), [name, TokenTree::Group(body), after @ ..])
                if word == "mod" =>
            {
                if name.to_string() != "tests" {
                    walk(&[module, &[name.to_string()]].concat(), body.stream(), found);
                }
                after
            }
            (TokenTree::Ident(word), _) if word == "use" => {
                tree(module, Vec::new(), after, true, found)
            }
            (TokenTree::Ident(_), _) if past_colons(after).is_some() => {
                tree(module, Vec::new(), rest, false, found)
            }
            (TokenTree::Group(group), _) => {
                walk(module, group.stream(), found);
                after
            }
            _ => after,
        };
    }
}

/// Reads a path that goes on from `path` and may end in a group, and returns the tokens after it.
fn tree<'a>(
    module: &[String],
    mut path: Vec<String>,
    tokens: &'a [TokenTree],
    is_use: bool,
    found: &mut Vec<Mention>,
) -> &'a [TokenTree] {
    let rest = match tokens {
        [TokenTree::Group(group), after @ ..] if group.delimiter() == Delimiter::Brace => {
            for branch in Vec::from_iter(group.stream()).split(|it| is(it, ',')) {
                tree(module, path.clone(), branch, is_use, found);
            }
            return after;
        }
        [TokenTree::Ident(name), after @ ..] => {
            path.push(name.to_string());
            match past_colons(after) {
                Some(more) => return tree(module, path, more, is_use, found),
                None => after,
            }
        }
        [] => return tokens,
        _ => tokens,
    };
    let name = match rest {
        [TokenTree::Ident(word), name, ..] if word == "as" => Some(name.to_string()),
        _ => path.last().cloned(),
    };
    found.push(Mention { within: module.to_vec(), path, used_as: name.filter(|_| is_use) });
    rest
}

fn past_colons(tokens: &[TokenTree]) -> Option<&[TokenTree]> {
    match tokens {
        [first, second, after @ ..] if is(first, ':') && is(second, ':') => Some(after),
        _ => None,
    }
}

fn is(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(it) if it.as_char() == mark)
}
