//! Values and places in C. Each value becomes an expression that has no effects and never changes.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};

use super::{Writer, member};
use crate::op::expand::{method, runtime};
use crate::op::model::{Action, Kind, Operator, Place, Projection, Root, Slot, Step, Value};

/// An evaluated value and its type.
type Operand<'a> = (&'a str, Slot);

/// Whether a constant is the same each time. A field may lie behind the user's own `Deref`.
fn is_pure(constant: &TokenStream) -> bool {
    use syn::{Expr, ExprUnary, UnOp};
    let constant = syn::parse2(constant.clone());
    !matches!(constant, Ok(Expr::Field(_) | Expr::Unary(ExprUnary { op: UnOp::Deref(_), .. })))
}

impl Writer {
    pub(super) fn value(&mut self, &Value { ref kind, slot, span }: &Value) -> String {
        match kind {
            Kind::Constant(tokens) => self.constant(tokens, slot, span),
            Kind::Read(place) => {
                let place = self.place(place);
                self.temporary(&place, slot, span)
            }
            Kind::Len(array) => {
                self.place(array);
                let len = self.len_of(array.slot, span);
                self.temporary(&len, slot, span)
            }
            Kind::Chain(first, steps) => {
                let first = (self.value(first), first.slot);
                steps
                    .iter()
                    .fold(first, |(left, of), step| (self.step((&left, of), step), step.slot))
                    .0
            }
            Kind::Call(callee, arguments) => {
                let result = self.call(callee, None, arguments, slot, span);
                emit!(self, "STOP_AT_FAULT");
                result
            }
            Kind::Tuple(parts) => {
                let parts = parts.iter().enumerate().map(|(at, part)| (member(&at.into()), part));
                self.compound(parts, None, slot, span)
            }
            Kind::Array(parts) => {
                let parts = parts.iter().enumerate().map(|(at, part)| (format!(".at[{at}]"), part));
                self.compound(parts, None, slot, span)
            }
            Kind::Struct { fields, rest, .. } => {
                let parts = fields.iter().map(|(name, part)| (member(name), part));
                self.compound(parts, rest.as_deref(), slot, span)
            }
            Kind::Repeat(element, _) => {
                let (value, array) = (self.value(element), self.compound([], None, slot, span));
                let each = self.part(&format!("{array}.at[i]"), element.slot, span);
                let len = self.len_of(slot, span);
                emit!(self, "for (u64 i = 0; i < {len}; i++) {each} = {value};");
                array
            }
            Kind::Flow(flow) => {
                let (ty, name) = (self.variable_of(slot, span), self.name("value"));
                emit!(self, "{ty} {name};");
                self.expr(flow, Some(&name));
                name
            }
        }
    }

    fn step(&mut self, left @ (value, from): Operand, step: &Step) -> String {
        let &Step { ref action, slot, span } = step;
        match action {
            Action::Operator(operator, right) => {
                let evaluated = right.as_ref().map(|right| self.value(right));
                self.operate(*operator, left, evaluated.as_deref().zip(right.as_ref()), slot, span)
            }
            Action::And(right) | Action::Or(right) => {
                let result = self.temporary(value, slot, span);
                let negation = if matches!(action, Action::Or(_)) { "!" } else { "" };
                emit!(self, "if ({negation}{result}) {{");
                let right = self.value(right);
                emit!(self, "{result} = {right};\n}}");
                result
            }
            Action::Method(name, rest) => {
                let method = method(name);
                let result = self.call(&method, Some(left), rest, slot, span);
                let stop =
                    self.hole(generated!(span => __hetero_source.stop_if(#method.may_fail())));
                emit!(self, "{stop}");
                result
            }
            Action::As(_) | Action::Convert => {
                let cast = self.hole(generated!(span => #from.cast_to(#slot)));
                self.temporary(&format!("{cast}({value})"), slot, span)
            }
            Action::FromBits(_) => {
                let ty = self.type_of(slot, span);
                self.temporary(&format!("OF(from_bits, {ty})({value})"), slot, span)
            }
        }
    }

    pub(super) fn operate(
        &mut self,
        operator: Operator,
        (left, operand): Operand,
        right: Option<(&str, &Value)>,
        slot: Slot,
        span: Span,
    ) -> String {
        let ty = self.type_of(operand, span);
        let rest = right.map(|(right, _)| format!(", {right}")).unwrap_or_default();
        let call = format!("OF({}, {ty})(fault, {left}{rest})", operator.0);
        let result = self.temporary(&call, slot, span);
        if let Some((_, divisor)) = right.filter(|_| operator.divides()) {
            let known = match &divisor.kind {
                Kind::Constant(tokens) if is_pure(tokens) => {
                    quote!(::core::option::Option::Some(#tokens))
                }
                _ => quote!(::core::option::Option::None),
            };
            let stop = generated!(span => __hetero_source.stop_if(#slot.division_may_fail(#known)));
            let stop = self.hole(stop);
            emit!(self, "{stop}");
        }
        result
    }

    fn call(
        &mut self,
        op: &impl ToTokens,
        receiver: Option<Operand>,
        arguments: &[Value],
        slot: Slot,
        span: Span,
    ) -> String {
        let receiver = receiver.map(|(value, slot)| (format!(", {value}"), slot));
        let arguments = arguments.iter().map(|it| (format!(", {}", self.value(it)), it.slot));
        let (passed, slots): (String, Vec<_>) = receiver.into_iter().chain(arguments).unzip();
        let [describe, types] = ["describe", "Slot"].map(|name| runtime(name, span));
        let function = self.hole(generated!(span => #describe(
            &#op,
            __hetero_source,
            if false { #types::of((#(#slots.imagine(),)*)) } else { #types::new() },
        )));
        self.temporary(&format!("{function}(PASS{passed})"), slot, span)
    }

    /// A tuple, array or struct, which starts as `rest` or as zeros.
    fn compound<'a>(
        &mut self,
        parts: impl IntoIterator<Item = (String, &'a Value)>,
        rest: Option<&Value>,
        slot: Slot,
        span: Span,
    ) -> String {
        let parts = Vec::from_iter(parts.into_iter().map(|(at, it)| (at, it, self.value(it))));
        let start = match rest {
            Some(rest) => self.value(rest),
            None => format!("ZERO({})", self.type_of(slot, span)),
        };
        let whole = self.temporary(&start, slot, span);
        for (member, part, value) in parts {
            let part = self.part(&format!("{whole}{member}"), part.slot, part.span);
            emit!(self, "{part} = {value};");
        }
        whole
    }

    /// Checks the indices, and names the place.
    pub(super) fn place(&mut self, place: &Place) -> String {
        let span = place.span;
        let mut named = match &place.root {
            Root::Variable(number, _) => format!("variable{number}"),
            Root::Capture(capture) => {
                let parameter = capture.name("parameter");
                self.hole(generated!(span => __hetero_source.captured(&#parameter, &#capture)))
            }
            Root::Constant(tokens) => {
                self.hole(generated!(span => __hetero_source.constant(#tokens)))
            }
            Root::Temporary(value) => self.value(value),
        };
        for projection in &place.projections {
            named = match projection {
                Projection::Field(name) => named + &member(name),
                Projection::Index { array, index, .. } => {
                    let (index, len) = (self.value(index), self.len_of(*array, span));
                    emit!(self, "check_index(fault, {index}, {len});");
                    self.stop(span);
                    format!("{}.at[{index}]", self.part(&named, *array, span))
                }
            };
        }
        self.part(&named, place.slot, span)
    }
}
