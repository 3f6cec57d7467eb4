//! Calls of methods, device functions and other ops.
//!
//! No method is known here: rustc finds each among the runtime's `HasFunction`s.

use proc_macro2::{Ident, Span};
use quote::quote;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, ExprCall, ExprMethodCall, Path};

use super::places::is_capitalised;
use super::sugar::tested_range;
use super::values::chain;
use super::{Checker, bare};
use crate::datatype::model::INTEGERS;
use crate::op::model::{Action, Assumption, Callee, Kind, Named, Operator, Slot, Step, Value};

impl Checker {
    pub(super) fn call(&mut self, call: &ExprCall) -> Value {
        let path = match bare(&call.func) {
            Expr::Path(it) if it.qself.is_none() && self.variable(&it.path).is_none() => &it.path,
            other => {
                return self
                    .refuse(other, "an op can call only a `#[hetero::device_fn]`, by its name");
            }
        };
        let mut arguments = self.arguments(&call.args);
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
        } else if let Some((ty, name)) = associated(path) {
            let owner = self.slot();
            let function = self.named(&name, owner);
            self.assumptions.push(Assumption::LeavesAlone(function.clone()));
            Kind::Associated(ty, function, arguments)
        } else {
            let tuple = self.slot();
            Kind::Call(self.device_function(path, tuple, slot), tuple, arguments)
        };
        Value { kind, slot, span: path.span() }
    }

    fn device_function(&mut self, path: &Path, arguments: Slot, result: Slot) -> Callee {
        let mut plain = path.clone();
        let generics = plain.segments.last_mut().map(|it| std::mem::take(&mut it.arguments));
        let callee = self.callees.len();
        self.callees.push(plain);
        let assumption =
            Assumption::DeviceFunction { callee, path: path.clone(), arguments, result };
        self.assumptions.push(assumption);
        Callee::DeviceFunction(callee, generics.unwrap_or_default(), path.span())
    }

    /// A parameter that is a shared reference is passed its value.
    fn arguments<'a>(&mut self, arguments: impl IntoIterator<Item = &'a Expr>) -> Vec<Value> {
        self.values(arguments.into_iter().map(|argument| match bare(argument) {
            Expr::Reference(it) if it.mutability.is_none() => &*it.expr,
            other => other,
        }))
    }

    fn named(&mut self, name: &Ident, owner: Slot) -> Named {
        Named { name: name.clone(), owner, arguments: self.slot() }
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
            "from" | "into" => self.conversion(name.span()),
            "from_bits" => Action::FromBits(ty.clone()),
            _ => Action::Method(self.named(name, first.slot), rest),
        };
        let step = self.step(action, first.slot, name.span());
        let (ty, name, result) = (ty.clone(), name.clone(), step.slot);
        self.assumptions.push(Assumption::NumberFunction { ty, name, arguments, result });
        chain(first, vec![step])
    }

    /// The value that a method takes, unless it takes a place, which is not copied.
    pub(super) fn receiver<'a>(&self, call: &'a ExprMethodCall) -> Option<&'a Expr> {
        match call.method.unraw().to_string().as_str() {
            "call" if self.outer_root(&call.receiver).is_some() => None,
            "len" | "is_empty" if call.args.is_empty() => None,
            "into" | "total_cmp" => Some(&call.receiver),
            _ if tested_range(call).is_some() || self.is_changeable(&call.receiver) => None,
            _ => Some(total_comparison(call).map_or(&call.receiver, |(_, it, _)| &it.receiver)),
        }
    }

    pub(super) fn method_of_place(&mut self, call: &ExprMethodCall) -> Value {
        let (name, span) = (call.method.unraw().to_string(), call.method.span());
        let measures = matches!(name.as_str(), "len" | "is_empty") && call.args.is_empty();
        let kind = match self.outer_root(&call.receiver) {
            Some(root) if measures => Kind::Count(self.table(&call.receiver, root)),
            Some(root) => {
                let op = Callee::Op(self.capture(&call.receiver, root));
                Kind::Call(op, self.slot(), self.values(&call.args))
            }
            None if measures => {
                let (array, len) = (self.place(&call.receiver), Ident::new("len", span));
                self.assumptions.push(Assumption::InherentMethod(len, array.slot));
                Kind::Len(Box::new(array))
            }
            None => {
                let place = self.place(&call.receiver);
                let method = self.named(&call.method, place.slot);
                Kind::Update(Box::new(place), method, self.arguments(&call.args))
            }
        };
        let slot = self.slot();
        let tests = measures && name == "is_empty";
        let test = tests.then(|| self.compare_with_zero(Operator("eq"), slot, span));
        chain(Value { kind, slot, span }, Vec::from_iter(test))
    }

    pub(super) fn method(&mut self, call: &ExprMethodCall, receiver: Slot) -> Vec<Step> {
        let (name, span) = (&call.method, call.method.span());
        if let Some((test, ExprMethodCall { method, .. }, other)) = total_comparison(call) {
            self.assumptions.push(Assumption::InherentMethod(method.clone(), receiver));
            let order = Action::Method(self.named(method, receiver), vec![self.value(other)]);
            let order = self.step(order, receiver, method.span());
            let test = self.compare_with_zero(test, order.slot, span);
            return vec![order, test];
        }
        let action = match name.unraw().to_string().as_str() {
            "into" if call.args.is_empty() => self.conversion(span),
            "total_cmp" => {
                self.errors.add(name, "an op has no `Ordering`: write `a.total_cmp(&b).is_lt()`");
                return Vec::new();
            }
            _ => Action::Method(self.named(name, receiver), self.arguments(&call.args)),
        };
        vec![self.step(action, receiver, span)]
    }

    fn conversion(&mut self, span: Span) -> Action {
        let result = self.slot();
        Action::Convert(self.named(&Ident::new("from", span), result))
    }

    fn compare_with_zero(&mut self, test: Operator, slot: Slot, span: Span) -> Step {
        let zero = Value { kind: Kind::Constant(quote!(0)), slot, span };
        self.step(Action::Operator(test, Some(zero)), slot, span)
    }
}

/// Takes `Point::new` apart, into its type and its name.
fn associated(path: &Path) -> Option<(Path, Ident)> {
    let mut ty = path.clone();
    let name = ty.segments.pop()?.into_value().ident;
    ty.segments.pop_punct();
    is_capitalised(&ty).then_some((ty, name))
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
