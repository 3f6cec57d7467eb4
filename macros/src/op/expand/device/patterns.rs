//! Matching a C value against a pattern.

use syn::spanned::Spanned;

use super::{Writer, member};
use crate::op::model::Pattern;

impl Writer {
    /// Declares the pattern's variables, from a `value` that matches it.
    pub(super) fn bind(&mut self, pattern: &Pattern, value: &str) {
        if let Pattern::Variable(variable, _) = pattern {
            let ty = self.variable_of(variable.slot, variable.name.span());
            emit!(self, "{ty} variable{} = PLACE({ty}, {value});", variable.number);
        }
        parts(pattern, value).iter().for_each(|(part, value)| self.bind(part, value));
    }

    /// The C condition that `value` matches.
    pub(super) fn test(&mut self, pattern: &Pattern, value: &str) -> String {
        let Pattern::Test { written, slot, cases } = pattern else {
            let parts = parts(pattern, value);
            let tests = Vec::from_iter(parts.iter().map(|(part, value)| self.test(part, value)));
            return if tests.is_empty() { "1".into() } else { tests.join(" && ") };
        };
        let span = written.span();
        let (ty, value) = (self.type_of(*slot, span), self.part(value, *slot, span));
        let cases = cases.iter().map(|comparisons| {
            let comparisons = comparisons.iter().map(|(operator, with)| {
                let with = self.constant(with, *slot, span);
                format!("OF({}, {ty})(fault, {value}, {with})", operator.0)
            });
            Vec::from_iter(comparisons).join(" && ")
        });
        format!("({})", Vec::from_iter(cases).join(" || "))
    }
}

/// The patterns inside one, each with the part of `value` that it takes.
fn parts<'a>(pattern: &'a Pattern, value: &str) -> Vec<(&'a Pattern, String)> {
    let field = |name: &syn::Member| format!("{value}{}", member(name));
    match pattern {
        Pattern::Wild | Pattern::Test { .. } => Vec::new(),
        Pattern::Variable(_, inner) => inner.iter().map(|it| (&**it, value.to_owned())).collect(),
        Pattern::Tuple(parts) | Pattern::TupleStruct(_, parts) => {
            parts.iter().enumerate().map(|(at, part)| (part, field(&at.into()))).collect()
        }
        Pattern::Array(parts) => {
            parts.iter().enumerate().map(|(at, part)| (part, format!("{value}.at[{at}]"))).collect()
        }
        Pattern::Struct { fields, .. } => {
            fields.iter().map(|(name, part)| (part, field(name))).collect()
        }
    }
}
