//! Turns syntax into the model, and reports all that a device cannot run.

mod calls;
mod control;
mod patterns;
mod places;
mod sugar;
mod values;

use std::collections::{HashMap, HashSet};
use std::fmt::Display;

use proc_macro2::Span;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{ExprClosure, Member, Pat, Path, ReturnType, Type};

use super::model::{
    Assumption, Capture, Expr, Function, Group, Kind, Parameter, Pattern, Slot, Table, Value,
    Variable,
};
use crate::errors::Errors;
pub use sugar::{RECEIVER, part};

/// The parameters at the `references` are values here, which the body may name with a `*`.
pub fn closure(closure: &ExprClosure, references: &[usize]) -> syn::Result<Function> {
    let mut checker = Checker::default();
    if let Some(word) = closure.asyncness {
        checker.errors.add(word, "an op cannot be `async`");
    }
    let parameters = Vec::from_iter(closure.inputs.iter().map(|it| checker.parameter(it)));
    for &at in references {
        if let Pattern::Variable(variable, _) = &parameters[at].pattern {
            checker.references.push(variable.number);
        }
    }
    let body = checker.expr(&closure.body);
    checker.finish(parameters, &closure.output, body)
}

/// An expression without its parentheses, and without the invisible ones of a macro's argument.
pub fn bare(mut expr: &syn::Expr) -> &syn::Expr {
    loop {
        expr = match expr {
            syn::Expr::Paren(inner) => &inner.expr,
            syn::Expr::Group(inner) => &inner.expr,
            _ => return expr,
        }
    }
}

#[derive(Default)]
struct Checker {
    /// The variables that can be named here, by their names without `r#`.
    scope: Vec<(String, Variable)>,
    variables: usize,
    slots: usize,
    ungrouped: Vec<Slot>,
    groups: Vec<Group>,
    captures: Vec<(Capture, syn::Expr)>,
    tables: Vec<(Table, syn::Expr)>,
    callees: Vec<Path>,
    /// The variables that stand for references.
    references: Vec<usize>,
    is_impure: bool,
    /// The number of each captured text.
    captured: HashMap<String, usize>,
    assumptions: Vec<Assumption>,
    assumed_fields: HashSet<(Slot, Vec<Member>)>,
    /// The variables up to this number cannot be assigned, since this code may run several times.
    frozen: usize,
    /// How many patterns with `|` there have been.
    alternatives: usize,
    errors: Errors,
}

impl Checker {
    fn parameter(&mut self, parameter: &Pat) -> Parameter {
        let ((pattern, ty), slot) = (patterns::split_type(parameter), self.slot());
        ty.iter().for_each(|ty| self.refuse_reference(ty));
        Parameter { pattern: self.binding(pattern, slot), ty, slot, span: parameter.span() }
    }

    fn finish(
        mut self,
        parameters: Vec<Parameter>,
        output: &ReturnType,
        body: Expr,
    ) -> syn::Result<Function> {
        let output = match output {
            ReturnType::Type(_, ty) => Some((**ty).clone()),
            ReturnType::Default => None,
        };
        output.iter().for_each(|ty| self.refuse_reference(ty));
        let result = self.slot();
        let Self { ungrouped: mut slots, groups, captures, tables, callees, assumptions, .. } =
            self;
        slots.extend(groups.iter().map(|group| group.whole));
        let is_impure = self.is_impure;
        self.errors.finish()?;
        Ok(Function {
            parameters,
            output,
            result,
            body,
            slots,
            groups,
            captures,
            tables,
            callees,
            assumptions,
            is_impure,
        })
    }

    fn slot(&mut self) -> Slot {
        self.slots += 1;
        *self.ungrouped.push_mut(Slot(self.slots))
    }

    /// Groups the slots after the first `outer`, if they are many.
    fn group(&mut self, outer: usize) -> Option<Group> {
        const MANY: usize = 64;
        (self.ungrouped.len() >= outer + MANY).then(|| {
            self.slots += 1;
            let group = Group { whole: Slot(self.slots), parts: self.ungrouped.split_off(outer) };
            self.groups.push_mut(group).clone()
        })
    }

    /// Ends the variables that `check` declares.
    fn in_scope<R>(&mut self, check: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.scope.len();
        let checked = check(self);
        self.scope.truncate(outer);
        checked
    }

    /// Reports what cannot run, and stands in for it so that further errors are found.
    fn refuse(&mut self, tokens: impl ToTokens, message: impl Display) -> Value {
        self.errors.add(tokens, message);
        Value { kind: Kind::Tuple(Vec::new()), slot: self.slot(), span: Span::call_site() }
    }

    fn refuse_reference(&mut self, ty: &Type) {
        if let Type::Reference(_) = ty {
            self.errors.add(ty, "an op takes and returns values, not references: remove the `&`");
        }
    }
}
