//! The argument `crate = "path"` of every macro, for a hetero that is reached through another crate.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{LitStr, Path};

/// Where the runtime is, if that is not `::hetero`.
#[derive(Default)]
pub struct Runtime(Option<(LitStr, Path)>);

impl Runtime {
    /// Takes the argument out from among the others.
    pub fn split(arguments: TokenStream) -> syn::Result<(Self, TokenStream)> {
        let mut tokens = Vec::from_iter(arguments);
        let is_argument =
            |it: &[TokenTree]| it[0].to_string() == "crate" && it[1].to_string() == "=";
        let Some(at) = tokens.windows(2).position(is_argument) else {
            return Ok((Self(None), tokens.into_iter().collect()));
        };
        let taken = Vec::from_iter(tokens.drain(at..tokens.len().min(at + 3)));
        let text: LitStr = syn::parse2(taken[2..].iter().cloned().collect()).map_err(|_| {
            syn::Error::new_spanned(&taken[0], "expected `crate = \"path::to::hetero\"`")
        })?;
        if tokens.get(at).is_some_and(|it| it.to_string() == ",") {
            tokens.remove(at);
        }
        Ok((Self(Some((text.clone(), text.parse()?))), tokens.into_iter().collect()))
    }

    /// That of a derive's `#[hetero(...)]`.
    pub fn of_derive(item: &TokenStream) -> syn::Result<Self> {
        let attributes = syn::parse2::<syn::DeriveInput>(item.clone())?.attrs;
        let Some(attribute) = attributes.iter().find(|it| it.path().is_ident("hetero")) else {
            return Ok(Self(None));
        };
        match Self::split(attribute.meta.require_list()?.tokens.clone())? {
            (runtime, rest) if rest.is_empty() => Ok(runtime),
            (_, rest) => Err(syn::Error::new_spanned(rest, "expected only `crate = \"...\"`")),
        }
    }

    /// Makes generated code name it, and tells the derives in that.
    pub fn redirect(&self, code: TokenStream) -> TokenStream {
        let Some((_, path)) = &self.0 else { return code };
        let mut done: Vec<TokenTree> = Vec::new();
        for token in code {
            match token {
                TokenTree::Ident(name) if name == "hetero" && starts_path(&done) => {
                    done.truncate(done.len() - 2);
                    done.extend(path.to_token_stream());
                }
                TokenTree::Group(group) => {
                    let mut inner = Group::new(group.delimiter(), self.redirect(group.stream()));
                    inner.set_span(group.span());
                    done.push(inner.into());
                    if derives_datatype(&group) {
                        done.extend(quote!(#[hetero(#self)]));
                    }
                }
                other => done.push(other),
            }
        }
        done.into_iter().collect()
    }
}

/// The argument again, with a comma, for a macro that calls another.
impl ToTokens for Runtime {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.0.as_ref().map(|(text, _)| quote!(crate = #text,)));
    }
}

/// Whether the tokens end in a `::` that follows no name.
fn starts_path(tokens: &[TokenTree]) -> bool {
    let back =
        |steps: usize| tokens.iter().nth_back(steps).map(ToString::to_string).unwrap_or_default();
    let is_name = syn::parse_str::<Ident>(&back(2)).is_ok()
        || ["crate", "self", "super"].contains(&&*back(2));
    back(0) == ":" && back(1) == ":" && (!is_name || back(3) == "'")
}

fn derives_datatype(attribute: &Group) -> bool {
    let is_ours = |it: &Path| {
        it.leading_colon.is_some()
            && it.to_token_stream().to_string().ends_with("hetero :: Datatype")
    };
    let list = syn::parse2::<syn::MetaList>(attribute.stream()).ok();
    let list =
        list.filter(|it| attribute.delimiter() == Delimiter::Bracket && it.path.is_ident("derive"));
    let parse = syn::punctuated::Punctuated::<Path, syn::Token![,]>::parse_terminated;
    list.and_then(|it| it.parse_args_with(parse).ok())
        .is_some_and(|paths| paths.iter().any(is_ours))
}
