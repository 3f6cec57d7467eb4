//! Calls of methods, device functions and other ops.
//!
//! The methods of numbers are not known here: each is an item of the runtime's `device_methods`.

use proc_macro2::Ident;
use quote::quote;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, ExprCall, ExprMethodCall};

use super::places::is_capitalised;
use super::values::chain;
use super::{Checker, bare};
use crate::datatype::model::INTEGERS;
use crate::op::model::{Action, Assumption, Callee, Kind, Operator, Slot, Step, Value};

impl Checker {
    pub(super) fn call(&mut self, call: &ExprCall) -> Value {
        let path = match bare(&call.func) {
            Expr::Path(it) if it.qself.is_none() && self.variable(&it.path).is_none() => &it.path,
            other => {
                return self
                    .refuse(other, "an op can call only a `#[hetero::device_fn]`, by its name");
            }
        };
        let mut arguments = self.values(&call.args);
        if let [ty, name] = Vec::from_iter(path.segments.iter().map(|it| &it.ident))[..]
            && is_number(ty)
            && path.leading_colon.is_none()
            && !arguments.is_empty()
        {
            return self.number_function(ty, name, arguments.remove(0), arguments);
        }
        let slot = self.slot();
        let kind = if is_capitalised(path) {
            self.assumptions.push(Assumption::TupleStruct(path.clone(), slot));
            let fields = arguments.into_iter().enumerate().map(|(at, field)| (at.into(), field));
            Kind::Struct { path: path.clone(), fields: fields.collect(), rest: None }
        } else {
            self.assumptions.push(Assumption::DeviceFunction(path.clone()));
            Kind::Call(Callee::DeviceFunction(path.clone()), arguments)
        };
        Value { kind, slot, span: path.span() }
    }

    /// `u64::from(x)`, `f32::from_bits(x)` or a method written as `f32::sqrt(x)`.
    fn number_function(
        &mut self,
        ty: &Ident,
        name: &Ident,
        first: Value,
        rest: Vec<Value>,
    ) -> Value {
        let arguments = [&first].into_iter().chain(&rest).map(|it| it.slot).collect();
        let action = match name.unraw().to_string().as_str() {
            "from" | "into" => Action::Convert,
            "from_bits" => Action::FromBits(ty.clone()),
            _ => Action::Method(name.clone(), rest),
        };
        let step = self.step(action, first.slot, name.span());
        let (ty, name, result) = (ty.clone(), name.clone(), step.slot);
        self.assumptions.push(Assumption::NumberFunction { ty, name, arguments, result });
        chain(first, vec![step])
    }

    /// The value that a method takes. `len` and `call` take a place, which is not copied.
    pub(super) fn receiver<'a>(&self, call: &'a ExprMethodCall) -> Option<&'a Expr> {
        match call.method.unraw().to_string().as_str() {
            "call" if self.outer_root(&call.receiver).is_some() => None,
            "len" if call.args.is_empty() => None,
            _ => Some(total_comparison(call).map_or(&call.receiver, |(_, it, _)| &it.receiver)),
        }
    }

    pub(super) fn method_of_place(&mut self, call: &ExprMethodCall) -> Kind {
        match self.outer_root(&call.receiver) {
            Some(root) if call.method.unraw() == "call" => {
                let op = self.capture(&call.receiver, root);
                Kind::Call(Callee::Op(op), self.values(&call.args))
            }
            _ => {
                let array = self.place(&call.receiver);
                self.assumptions.push(Assumption::InherentMethod(call.method.clone(), array.slot));
                Kind::Len(Box::new(array))
            }
        }
    }

    pub(super) fn method(&mut self, call: &ExprMethodCall, receiver: Slot) -> Vec<Step> {
        let (name, span) = (&call.method, call.method.span());
        if let Some((test, ExprMethodCall { method, .. }, other)) = total_comparison(call) {
            self.assumptions.push(Assumption::InherentMethod(method.clone(), receiver));
            let order = Action::Method(method.clone(), vec![self.value(other)]);
            let order = self.step(order, receiver, method.span());
            let zero = Value { kind: Kind::Constant(quote!(0)), slot: order.slot, span };
            let test = self.step(Action::Operator(test, Some(zero)), order.slot, span);
            return vec![order, test];
        }
        let action = match name.unraw().to_string().as_str() {
            "into" if call.args.is_empty() => Action::Convert,
            "total_cmp" => {
                self.errors.add(name, "an op has no `Ordering`: write `a.total_cmp(&b).is_lt()`");
                return Vec::new();
            }
            _ => Action::Method(name.clone(), self.values(&call.args)),
        };
        vec![self.step(action, receiver, span)]
    }
}

/// Takes `a.total_cmp(&b).is_lt()` apart, into `<`, the inner call and `b`.
fn total_comparison(call: &ExprMethodCall) -> Option<(Operator, &ExprMethodCall, &Expr)> {
    let mut tests = ["eq", "ne", "lt", "le", "gt", "ge"].into_iter();
    if let Expr::MethodCall(inner) = bare(&call.receiver)
        && inner.method.unraw() == "total_cmp"
        && (inner.args.len(), call.args.len()) == (1, 0)
        && let Expr::Reference(other) = bare(&inner.args[0])
        && let Some(test) = tests.find(|test| call.method.unraw() == format!("is_{test}"))
    {
        return Some((Operator(test), inner, &other.expr));
    }
    None
}

fn is_number(ty: &Ident) -> bool {
    INTEGERS.iter().chain(&["f32", "f64"]).any(|name| ty.unraw() == name)
}
