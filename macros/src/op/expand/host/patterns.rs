//! Patterns and variables on the host.
//!
//! The check resolves a name by its text. To make sure that rustc agrees, the value goes by a twin
//! of the name that only generated code sees, and the name itself holds a mark that each use checks.
//! A constant or unit struct that passes for a new variable cannot hold that mark either.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::Type;
use syn::spanned::Spanned;

use super::{or_inferred, own_name, runtime};
use crate::op::model::{Pattern, Variable};

/// Statements that bind `value` to a pattern that always matches.
pub fn bind(checked: &Pattern, ty: &Option<Type>, value: TokenStream, span: Span) -> TokenStream {
    let mut after = TokenStream::new();
    let (pattern, ty) = (pattern(checked, &mut after), or_inferred(ty));
    generated!(span => let #pattern: #ty = #value; #after)
}

pub fn declare(variable: &Variable, ty: &Option<Type>) -> TokenStream {
    let Variable { name, mutability, .. } = variable;
    let (twin, ty, mark) = (twin(name), or_inferred(ty), mark(variable));
    generated!(name.span() => let #mutability #twin: #ty; #mark)
}

/// The statement that checks a use of a variable, and the name of its value.
pub fn mention(number: usize, name: &Ident) -> (TokenStream, Ident) {
    let mark = runtime("Variable", name.span());
    (generated!(name.span() => let #mark::<#number> = #name;), twin(name))
}

/// Adds to `after` the statements to run once the pattern has matched.
pub fn pattern(checked: &Pattern, after: &mut TokenStream) -> TokenStream {
    let mut each = |parts: &[Pattern]| Vec::from_iter(parts.iter().map(|it| pattern(it, after)));
    match checked {
        Pattern::Wild => quote!(_),
        Pattern::Tuple(parts) => {
            let parts = each(parts);
            quote!((#(#parts,)*))
        }
        Pattern::Array(parts) => {
            let parts = each(parts);
            quote!([#(#parts),*])
        }
        Pattern::TupleStruct(path, parts) => {
            let parts = each(parts);
            quote!(#path(#(#parts),*))
        }
        Pattern::Struct { path, fields, has_rest } => {
            let (names, rest) = (fields.iter().map(|it| &it.0), has_rest.then(|| quote!(..)));
            let parts = fields.iter().map(|(_, part)| pattern(part, after));
            generated!(path.span() => #path { #(#names: #parts,)* #rest })
        }
        Pattern::Variable(variable @ Variable { name, mutability, slot, .. }, inner) => {
            let (twin, mark) = (twin(name), mark(variable));
            after.extend(generated!(name.span() => #mark #slot.tie(#twin);));
            let inner = inner.iter().map(|inner| pattern(inner, after));
            generated!(name.span() => #mutability #twin #(@ (#inner))*)
        }
        Pattern::Test { written, slot, .. } => {
            let (span, name) = (written.span(), own_name("tested", slot.0));
            let comparable = runtime("comparable", span);
            after.extend(generated!(span => #comparable(#slot.tie(#name));));
            generated!(span => #name @ (#written))
        }
    }
}

fn mark(Variable { number, name, .. }: &Variable) -> TokenStream {
    let mark = runtime("Variable", name.span());
    generated!(name.span() => #[allow(unused_variables)] let #name = #mark::<#number>;)
}

fn twin(name: &Ident) -> Ident {
    let mut twin = name.clone();
    twin.set_span(Span::mixed_site().located_at(name.span()));
    twin
}
