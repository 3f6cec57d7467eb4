//! Calls of methods, device functions and other ops.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Expr, ExprCall, ExprMethodCall};

use super::methods::{self, Method};
use super::places::{Place, is_capitalised};
use super::translator::{Translator, Value, emit, generated_at, host};
use super::values::COMPARISONS;
use crate::datatype::model::INTEGERS;

impl Translator {
    pub fn call(&mut self, call: &ExprCall) -> Value {
        let mut callee = &*call.func;
        while let Expr::Group(group) = callee {
            callee = &group.expr;
        }
        let path = match callee {
            Expr::Path(path) if path.qself.is_none() && self.variable(&path.path).is_none() => {
                &path.path
            }
            _ => {
                return self
                    .refuse(callee, "an op can call only a `#[hetero::device_fn]`, by its name");
            }
        };
        if is_capitalised(path) {
            // Written with braces, a function that only looks like a tuple struct does not compile.
            let fields = call.args.iter().enumerate().map(|(at, field)| (at.into(), field));
            return self.structure(path, fields.collect(), None);
        }
        let arguments: Vec<_> = call.args.iter().map(|argument| self.value(argument)).collect();
        match Vec::from_iter(path.segments.iter().map(|segment| &segment.ident))[..] {
            [ty, name] if is_number(ty) && !arguments.is_empty() => {
                self.associated(ty, name, arguments)
            }
            _ => {
                self.helpers.push(path.clone());
                self.invoke(call, host!(path => <#path>::op()), &arguments)
            }
        }
    }

    /// `u64::from(x)`, `f32::from_bits(x)` or a method written as `f32::sqrt(x)`.
    fn associated(&mut self, ty: &Ident, name: &Ident, mut arguments: Vec<Value>) -> Value {
        let first = arguments[0].host.clone();
        if name == "from" && arguments.len() == 1 {
            let host = host!(name => #ty::#name(::hetero::__private::op::scalar(#first)));
            self.convert(name, host, &arguments[0])
        } else if name == "from_bits" && arguments.len() == 1 {
            let host = host!(name => ::hetero::__private::op::float(#ty::#name(#first)));
            self.temporary(name, host, |ty| format!("from_bits_{ty}({})", arguments[0].c))
        } else {
            arguments[0].host = host!(name => ::core::convert::identity::<#ty>(#first));
            self.method(name, &arguments)
        }
    }

    pub fn method_call(&mut self, call: &ExprMethodCall) -> Value {
        let name = &call.method;
        match (name.to_string().as_str(), &*call.receiver, call.args.len()) {
            ("call", op, _) if self.outer_root(op).is_some() => {
                let op = self.capture(op);
                let arguments: Vec<_> = call.args.iter().map(|it| self.value(it)).collect();
                self.invoke(call, op.into_token_stream(), &arguments)
            }
            ("len", array, 0) => {
                let (Place { setup, .. }, slot) = self.typed_place(array);
                let len = self.len_of(&slot);
                self.temporary(
                    call,
                    host!(name => { #setup ::hetero::__private::op::len(#slot) }),
                    |_| len,
                )
            }
            ("into", from, 0) => {
                let from = self.value(from);
                let host = &from.host;
                self.convert(name, host!(name => ::core::convert::Into::into(::hetero::__private::op::scalar(#host))), &from)
            }
            (asked, Expr::MethodCall(inner), 0)
                if inner.method == "total_cmp"
                    && let Some((test, _)) = COMPARISONS
                        .iter()
                        .find(|(_, name)| asked.strip_prefix("is_") == Some(name))
                    && let [Expr::Reference(right)] = Vec::from_iter(&inner.args)[..] =>
            {
                let [left, right] = [&inner.receiver, &right.expr].map(|side| self.value(side));
                let ty = self.type_of(&left.slot);
                let c = format!("total_order_{ty}({}, {}) {test} 0", left.c, right.c);
                let (left, right) = (left.host, right.host);
                self.temporary(
                    call,
                    host!(name => ::hetero::__private::op::float(#left).total_cmp(&#right).#name()),
                    |_| c,
                )
            }
            ("sin_cos", angle, 0) => {
                let Value { host, c, slot } = self.value(angle);
                let ty = self.type_of(&slot);
                let host = host!(name => ::hetero::__private::op::float(#host).#name());
                self.temporary(name, host, |_| {
                    format!("{{.field_0 = sin_{ty}(fault, {c}), .field_1 = cos_{ty}(fault, {c})}}")
                })
            }
            (_, receiver, _) => {
                let operands = [receiver].into_iter().chain(&call.args);
                let operands: Vec<_> = operands.map(|operand| self.value(operand)).collect();
                self.method(name, &operands)
            }
        }
    }

    fn method(&mut self, name: &Ident, operands: &[Value]) -> Value {
        let text = name.to_string();
        match methods::find(&text) {
            Some(Method::Plain { receiver }) => {
                let check = format_ident!("{receiver}", span = generated_at(name));
                let (first, rest) = (&operands[0].host, operands[1..].iter().map(|it| &it.host));
                let host = host!(name => ::hetero::__private::op::#check(#first).#name(#(#rest),*));
                self.by_type(name, host, &text, operands)
            }
            Some(Method::Wrapping) => self.apply(name, &text, operands),
            Some(Method::Fallible) => {
                let result = self.apply(name, &text, operands);
                let stop = self.hole(host!(name => __source.stop()));
                emit!(self, "{stop}");
                result
            }
            None => self.refuse(
                name,
                format!("`{name}` is not a method that devices have: see the docs of `op!`"),
            ),
        }
    }

    fn invoke(&mut self, at: &impl ToTokens, op: TokenStream, arguments: &[Value]) -> Value {
        let (hosts, slots): (Vec<_>, Vec<_>) =
            arguments.iter().map(|it| (&it.host, &it.slot)).unzip();
        let function = self.hole(host!(*at =>
            ::hetero::__private::op::describe(&#op, __source, || (#(#slots.imagine(),)*))
        ));
        let c_arguments: String = arguments.iter().map(|it| format!(", {}", it.c)).collect();
        let hosts = quote!((#(#hosts,)*));
        let host = host!(*at => ::hetero::ops::Function::evaluate(&#op, #hosts)?);
        let result = self.temporary(at, host, |_| format!("{function}(PASS{c_arguments})"));
        emit!(self, "STOP_AT_FAULT");
        result
    }
}

fn is_number(ty: &Ident) -> bool {
    INTEGERS.iter().chain(&["f32", "f64"]).any(|name| ty == name)
}
