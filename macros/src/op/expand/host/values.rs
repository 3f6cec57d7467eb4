//! Values and places on the host.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};

use super::patterns::mention;
use super::{expr, or_fail, own_name, runtime};
use crate::op::expand::method;
use crate::op::model::{Action, Kind, Operator, Place, Projection, Root, Step, Value};

pub fn value(&Value { ref kind, slot, span }: &Value) -> TokenStream {
    let untied = match kind {
        Kind::Constant(tokens) => tokens.clone(),
        Kind::Read(read) => {
            let (setup, read) = place(read);
            generated!(span => { #setup #read })
        }
        Kind::Len(array) => {
            let (slot, len, (setup, array)) = (array.slot, runtime("len", span), place(array));
            let tie = generated!(span => if false { #slot.tie(#array); });
            generated!(span => { #setup #tie #len(#slot) })
        }
        Kind::Chain(first, steps) => {
            let (first, steps) = (value(first), steps.iter().map(step));
            generated!(span => { let __hetero_left = #first; #(#steps)* __hetero_left })
        }
        Kind::Call(callee, arguments) => call(callee, arguments.iter().map(value), span),
        Kind::Tuple(parts) => {
            let parts = parts.iter().map(value);
            generated!(span => (#(#parts,)*))
        }
        Kind::Array(parts) => {
            let parts = parts.iter().map(value);
            generated!(span => [#(#parts),*])
        }
        Kind::Repeat(element, len) => {
            let element = value(element);
            generated!(span => [#element; #len])
        }
        Kind::Struct { path, fields, rest } => {
            let (names, parts) =
                (fields.iter().map(|it| &it.0), fields.iter().map(|it| value(&it.1)));
            let rest = rest.iter().map(|rest| value(rest));
            generated!(span => #path { #(#names: #parts,)* #(..#rest)* })
        }
        Kind::Flow(flow) => expr(flow),
    };
    generated!(span => #slot.tie(#untied))
}

fn step(&Step { ref action, slot, span }: &Step) -> TokenStream {
    let left = generated!(span => __hetero_left);
    let [scalar, comparable, float] = ["scalar", "comparable", "float"].map(|it| runtime(it, span));
    let result = match action {
        Action::Operator(operator, right) => {
            let operands = [left.clone()].into_iter().chain(right.iter().map(value));
            apply(*operator, &Vec::from_iter(operands), span)
        }
        Action::And(right) => {
            let right = value(right);
            generated!(span => #left && #right)
        }
        Action::Or(right) => {
            let right = value(right);
            generated!(span => #left || #right)
        }
        Action::Method(name, rest) => {
            call(&method(name), [left.clone()].into_iter().chain(rest.iter().map(value)), span)
        }
        Action::As(ty) => generated!(span => #scalar(#comparable(#left) as #ty)),
        Action::Convert => generated!(span => #scalar(::core::convert::Into::into(#scalar(#left)))),
        Action::FromBits(ty) => generated!(span => #float::<#ty>(<#ty>::from_bits(#left))),
    };
    generated!(span => let #left = #slot.tie(#result);)
}

pub fn apply(operator: Operator, operands: &[TokenStream], span: Span) -> TokenStream {
    let function = runtime(operator.0, span);
    let call = generated!(span => #function(#(#operands),*));
    if operator.divides() { or_fail(call, span) } else { call }
}

fn call(
    op: &impl ToTokens,
    arguments: impl Iterator<Item = TokenStream>,
    span: Span,
) -> TokenStream {
    or_fail(generated!(span => ::hetero::ops::Function::evaluate(&#op, (#(#arguments,)*))), span)
}

/// Statements to run first, and then an expression without effects that names the place.
pub fn place(place: &Place) -> (TokenStream, TokenStream) {
    let span = place.span;
    let (mut setup, mut named) = match &place.root {
        Root::Variable(number, name) => {
            let (check, twin) = mention(*number, name);
            (check, twin.into_token_stream())
        }
        Root::Capture(capture) => (quote!(), capture.to_token_stream()),
        Root::Constant(tokens) => (quote!(), generated!(span => (#tokens))),
        Root::Temporary(temporary) => {
            let (name, temporary) = (generated!(span => __hetero_temporary), value(temporary));
            (generated!(span => let #name = #temporary;), name)
        }
    };
    for (at, projection) in place.projections.iter().enumerate() {
        named = match projection {
            Projection::Field(member) => generated!(span => #named.#member),
            Projection::Index { array, element, index } => {
                let (name, checked) = (own_name("index", at), runtime("index", span));
                let index = value(index);
                let index = or_fail(generated!(span => #checked(#array, #element, #index)), span);
                // The array may be long, so it is not really copied.
                setup.extend(generated!(span =>
                    if false { #array.tie(#named); }
                    let #name = #index;
                ));
                generated!(span => #named[#name])
            }
        };
    }
    (setup, named)
}
