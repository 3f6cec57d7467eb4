//! Values and places in C. Each value becomes an expression that has no effects and never changes.

use proc_macro2::{Span, TokenStream};

use super::{Writer, holes_of, member, optional};
use crate::op::expand::runtime;
use crate::op::model::{Action, Kind, Place, Projection, Root, Slot, Step, Value};

/// An evaluated value and its type.
pub type Operand<'a> = (&'a str, Slot);

/// What a value is for all elements, if the host can tell.
pub fn known(&Value { ref kind, slot, span }: &Value) -> Option<TokenStream> {
    use syn::{Expr, ExprUnary, UnOp};
    match kind {
        // A field may lie behind the user's own `Deref`, and differ each time.
        Kind::Constant(tokens) => match syn::parse2(tokens.clone()) {
            Ok(Expr::Field(_) | Expr::Unary(ExprUnary { op: UnOp::Deref(_), .. })) => None,
            _ => Some(generated!(span => #slot.tie(#tokens))),
        },
        Kind::Read(place)
            if let (Root::Capture(it), []) = (&place.root, &place.projections[..]) =>
        {
            Some(generated!(span => #it))
        }
        _ => None,
    }
}

/// The variable that an index is, or is cast from.
fn counter(index: &Value) -> Option<usize> {
    match &index.kind {
        Kind::Chain(first, steps) if let [Step { action: Action::As(_), .. }] = steps[..] => {
            Some(first).filter(|it| matches!(it.kind, Kind::Read(_))).and_then(|it| counter(it))
        }
        Kind::Read(place)
            if let (Root::Variable(number, _), []) = (&place.root, &place.projections[..]) =>
        {
            Some(*number)
        }
        _ => None,
    }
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
            Kind::Count(table) => {
                let holes = holes_of(*table, span);
                let len = self.hole(generated!(span => #holes[1]));
                self.temporary(&len, slot, span)
            }
            Kind::Call(callee, tuple, arguments) => {
                self.call(callee, *tuple, arguments, slot, span)
            }
            Kind::Associated(_, function, arguments) => {
                let passed = self.passed(arguments);
                self.associated(function, &passed, slot)
            }
            Kind::Update(receiver, method, arguments) => {
                let place = self.place(receiver);
                let before = self.temporary(&place, receiver.slot, span);
                self.method(method, [&before, &place], arguments, slot)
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
            Action::Method(method, rest) => self.method(method, [value, ""], rest, slot),
            Action::Convert(from) => self.associated(from, &format!(", {value}"), slot),
            Action::As(_) => {
                let cast = self.hole(generated!(span => #from.cast_to(#slot)));
                self.temporary(&format!("{cast}({value})"), slot, span)
            }
            Action::FromBits(_) => {
                let ty = self.type_of(slot, span);
                self.temporary(&format!("OF(from_bits, {ty})({value})"), slot, span)
            }
        }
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
            Root::Element(table, index, _) => {
                let (holes, may_fail) = (holes_of(*table, span), runtime("look_up_may_fail", span));
                let [elements, len] =
                    [0_usize, 1].map(|at| self.hole(generated!(span => #holes[#at])));
                let index =
                    self.index(index, &len, |it| generated!(span => #may_fail(#holes, #it)), span);
                format!("{elements}[{index}]")
            }
        };
        for projection in &place.projections {
            named = match projection {
                Projection::Field(name) => named + &member(name),
                Projection::Index { array, index, .. } => {
                    let (len, may_fail) =
                        (self.len_of(*array, span), runtime("index_may_fail", span));
                    let index = self.index(
                        index,
                        &len,
                        |it| generated!(span => #may_fail(#array, #it)),
                        span,
                    );
                    let ty = self.type_of(*array, span);
                    format!("{}.OF(elements, {ty})[{index}]", self.part(&named, *array, span))
                }
            };
        }
        self.part(&named, place.slot, span)
    }

    /// Evaluates and checks an index. `may_fail` gets it if it is known.
    fn index(
        &mut self,
        index: &Value,
        len: &str,
        may_fail: impl FnOnce(TokenStream) -> TokenStream,
        span: Span,
    ) -> String {
        let value = self.value(index);
        match counter(index).and_then(|it| self.counters.get(&it)) {
            Some(walk) => emit!(self, "CHECK_COUNTER({walk}, {value}, {len});"),
            None => emit!(self, "check_index(fault, {value}, {len});"),
        }
        self.stop_if(may_fail(optional(known(index))), span, "");
        value
    }
}
