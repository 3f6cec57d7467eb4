//! Patterns, and the variables that they bind.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote_spanned};
use syn::ext::IdentExt;
use syn::{Pat, PatIdent, RangeLimits, Type};

use super::Checker;
use super::places::is_capitalised;
use super::sugar::is_own;
use crate::op::model::{Operator, Pattern, Slot, Variable};

pub fn split_type(pattern: &Pat) -> (&Pat, Option<Type>) {
    match pattern {
        Pat::Type(typed) => (&typed.pat, Some((*typed.ty).clone())),
        untyped => (untyped, None),
    }
}

impl Checker {
    /// A pattern that always matches a value of the type `slot`.
    pub(super) fn binding(&mut self, pattern: &Pat, slot: Slot) -> Pattern {
        match pattern {
            Pat::Ident(name) if name.subpat.is_none() => {
                Pattern::Variable(self.declare(name, Some(slot)), None)
            }
            _ => self.pattern(pattern, false),
        }
    }

    /// The pattern of an arm, in which a name with a capital is a constant.
    pub(super) fn refutable(&mut self, pattern: &Pat) -> Pattern {
        self.pattern(pattern, true)
    }

    fn pattern(&mut self, pattern: &Pat, may_fail: bool) -> Pattern {
        let mut part = |part| self.pattern(part, may_fail);
        match pattern {
            Pat::Wild(_) => Pattern::Wild,
            Pat::Paren(inner) => part(&inner.pat),
            Pat::Tuple(it) => Pattern::Tuple(it.elems.iter().map(part).collect()),
            Pat::Slice(it) => Pattern::Array(it.elems.iter().map(part).collect()),
            Pat::TupleStruct(it) => {
                Pattern::TupleStruct(it.path.clone(), it.elems.iter().map(part).collect())
            }
            // This may be a variant, which needs a test.
            Pat::Struct(empty) if empty.fields.is_empty() && may_fail => {
                self.errors.add(empty, "write a variant without braces, and `_` for any struct");
                Pattern::Wild
            }
            Pat::Struct(it) => Pattern::Struct {
                path: it.path.clone(),
                fields: it.fields.iter().map(|it| (it.member.clone(), part(&it.pat))).collect(),
                has_rest: it.rest.is_some(),
            },
            Pat::Ident(name) if !(may_fail && is_constant(name)) => {
                let inner = name.subpat.as_ref().map(|(_, inner)| Box::new(part(inner)));
                Pattern::Variable(self.declare(name, None), inner)
            }
            _ => {
                let (written, slot) = (Box::new(pattern.clone()), self.slot());
                Pattern::Test { written, slot, cases: self.cases(pattern) }
            }
        }
    }

    fn cases(&mut self, pattern: &Pat) -> Vec<Vec<(Operator, TokenStream)>> {
        let problem = match pattern {
            Pat::Lit(_) | Pat::Path(_) => {
                return vec![vec![(Operator("eq"), pattern.to_token_stream())]];
            }
            // If the name is no constant, and so binds, `const` keeps a variable from passing for it.
            Pat::Ident(name) if is_constant(name) => {
                let constant = quote_spanned!(name.ident.span()=> const { #name });
                return vec![vec![(Operator("eq"), constant)]];
            }
            Pat::Range(range) => {
                let below = if let RangeLimits::Closed(_) = range.limits { "le" } else { "lt" };
                let bounds = [("ge", &range.start), (below, &range.end)].into_iter();
                let tests = bounds.filter(|(_, bound)| bound.is_some());
                return vec![
                    tests.map(|(test, it)| (Operator(test), it.to_token_stream())).collect(),
                ];
            }
            Pat::Paren(inner) => return self.cases(&inner.pat),
            Pat::Or(or) => {
                self.alternatives += 1;
                return or.cases.iter().flat_map(|case| self.cases(case)).collect();
            }
            Pat::Rest(_) => "write a `_` for each element here",
            Pat::Reference(_) => "an op has no references: remove the `&`",
            _ => "an op joins only constants and ranges with `|`, and has no macros",
        };
        self.errors.add(pattern, problem);
        Vec::new()
    }

    /// Brings a variable into scope, with the slot of its value if that is known.
    pub(super) fn declare(&mut self, pattern: &PatIdent, slot: Option<Slot>) -> Variable {
        let (name, text) = (pattern.ident.clone(), pattern.ident.unraw().to_string());
        if let Some(word) = pattern.by_ref {
            self.errors.add(word, "an op has no references: remove the `ref`");
        }
        if text.starts_with("__hetero") && !is_own(&text) {
            self.errors.add(&name, "names that start with `__hetero` are reserved");
        }
        self.variables += 1;
        let (number, slot) = (self.variables, slot.unwrap_or_else(|| self.slot()));
        let variable = Variable { number, name, mutability: pattern.mutability, slot };
        self.scope.push((text, variable.clone()));
        variable
    }
}

fn is_constant(pattern: &PatIdent) -> bool {
    let is_alone =
        pattern.mutability.is_none() && pattern.by_ref.is_none() && pattern.subpat.is_none();
    is_alone && is_capitalised(&pattern.ident.clone().into())
}
