//! Values and places on the host.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};

use super::patterns::mention;
use super::{expr, or_fail, or_fail_here, own_name, runtime};
use crate::op::expand::sign;
use crate::op::model::{Action, Kind, Named, Operator, Place, Projection, Root, Step, Value};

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
        Kind::Count(table) => generated!(span => ::hetero::__private::op::Table::count(&#table)),
        Kind::Call(callee, tuple, arguments) => {
            let arguments = arguments.iter().map(value);
            let arguments = generated!(span => #tuple.tie((#(#arguments,)*)));
            or_fail(
                generated!(span => ::hetero::ops::Function::evaluate(&#callee, #arguments)),
                span,
            )
        }
        Kind::Associated(ty, function, arguments) => {
            let (owner, call) = (function.owner, call(function, None, arguments));
            generated!(span => {
                use ::hetero::__private::op::Owner as _;
                #owner.same(#ty::__hetero_slot());
                #call.1
            })
        }
        Kind::Update(receiver, method, arguments) => update(receiver, method, arguments),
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
            apply(*operator, &left, right.as_ref().map(value), span)
        }
        Action::And(right) => {
            let right = value(right);
            generated!(span => #left && #right)
        }
        Action::Or(right) => {
            let right = value(right);
            generated!(span => #left || #right)
        }
        Action::Method(method, rest) => {
            let call = call(method, Some(&left), rest);
            generated!(span => #call.1)
        }
        Action::As(ty) => generated!(span => #scalar(#comparable(#left) as #ty)),
        Action::Convert(from) => {
            let call = call(from, Some(&left), &[]);
            generated!(span => #call.1)
        }
        Action::FromBits(ty) => generated!(span => #float::<#ty>(<#ty>::from_bits(#left))),
    };
    generated!(span => let #left = #slot.tie(#result);)
}

pub fn apply(
    operator: Operator,
    left: &TokenStream,
    right: Option<TokenStream>,
    span: Span,
) -> TokenStream {
    if operator.compares() {
        let function = runtime(operator.0, span);
        return generated!(span => #function(#left, #right));
    }
    let (sign, right) = (sign(operator.0, span), right.unwrap_or_else(|| quote!(())));
    let call = generated!(span => ::hetero::__private::op::operate(#sign, #left, #right));
    if operator.divides() { or_fail_here(call, span) } else { or_fail(call, span) }
}

/// A pair of the new receiver, if it changes, and the result.
fn call(function: &Named, receiver: Option<&TokenStream>, arguments: &[Value]) -> TokenStream {
    let arguments = receiver.cloned().into_iter().chain(arguments.iter().map(value));
    evaluate(function, arguments)
}

fn evaluate(function: &Named, arguments: impl Iterator<Item = TokenStream>) -> TokenStream {
    let span = function.name.span();
    let outcome =
        or_fail_here(function.ask("evaluate", generated!(span => (#(#arguments,)*))), span);
    generated!(span => (#outcome))
}

/// `self` is copied before the arguments are evaluated, and `&mut self` is read after them.
fn update(receiver: &Place, method: &Named, arguments: &[Value]) -> TokenStream {
    let (span, slot, (setup, place)) = (method.name.span(), receiver.slot, place(receiver));
    let names = Vec::from_iter((0..arguments.len()).map(|at| own_name("passed", at)));
    let values = arguments.iter().map(value);
    let receiver = method.ask("receiver", generated!(span => __hetero_before, #place));
    let call = evaluate(method, [receiver].into_iter().chain(names.iter().map(|it| quote!(#it))));
    generated!(span => {
        #setup
        let __hetero_before = #slot.tie(#place);
        let (#(#names,)*) = (#(#values,)*);
        let (__hetero_new, __hetero_value) = #call;
        if let ::core::option::Option::Some(__hetero_new) = __hetero_new {
            #place = __hetero_new;
        }
        __hetero_value
    })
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
        Root::Element(table, index, slot) => {
            let (look_up, index) = (runtime("look_up", span), value(index));
            let element = or_fail_here(generated!(span => #look_up(&#table, #slot, #index)), span);
            (
                generated!(span => let __hetero_element = #element;),
                generated!(span => (*__hetero_element)),
            )
        }
    };
    for (at, projection) in place.projections.iter().enumerate() {
        named = match projection {
            Projection::Field(member) => generated!(span => #named.#member),
            Projection::Index { array, element, index } => {
                let (name, checked) = (own_name("index", at), runtime("index", span));
                let index = value(index);
                let index =
                    or_fail_here(generated!(span => #checked(#array, #element, #index)), span);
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
