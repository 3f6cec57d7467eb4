//! Operators and calls in C.

use proc_macro2::{Span, TokenStream};
use quote::quote;

use super::values::{Operand, known};
use super::{Writer, optional};
use crate::op::expand::{runtime, sign};
use crate::op::model::{Callee, Named, Operator, Slot, Value};

impl Writer {
    pub(super) fn operate(
        &mut self,
        operator: Operator,
        (left, operand): Operand,
        right: Option<(&str, &Value)>,
        slot: Slot,
        span: Span,
    ) -> String {
        let second = right.map_or("0", |(right, _)| right);
        if operator.compares() {
            let ty = self.type_of(operand, span);
            let call = format!("OF({}, {ty})(fault, {left}, {second})", operator.0);
            return self.temporary(&call, slot, span);
        }
        let (describe, sign) = (runtime("describe_operator", span), sign(operator.0, span));
        let other = right.map_or(quote!(::hetero::__private::op::Slot::<()>::new()), |(_, it)| {
            let slot = it.slot;
            quote!(#slot)
        });
        let divisor = optional(right.filter(|_| operator.divides()).and_then(|(_, it)| known(it)));
        let function = self.hole(
            generated!(span => #describe(#sign, #operand, #other, #divisor, __hetero_source)),
        );
        let result = self.temporary(&format!("{function}({left}, {second})"), slot, span);
        self.stop_after_call(span, operator.divides());
        result
    }

    pub(super) fn call(
        &mut self,
        callee: &Callee,
        tuple: Slot,
        arguments: &[Value],
        slot: Slot,
        span: Span,
    ) -> String {
        let (passed, describe) = (self.passed(arguments), runtime("describe", span));
        let function =
            self.hole(generated!(span => #describe(&#callee, __hetero_source, #tuple, #slot)));
        let result = self.temporary(&format!("{function}(PASS{passed})"), slot, span);
        self.stop_after_call(span, false);
        result
    }

    pub(super) fn associated(&mut self, function: &Named, passed: &str, slot: Slot) -> String {
        let span = function.name.span();
        let function = self.function(function, None);
        let result = self.temporary(&format!("{function}(PASS{passed})"), slot, span);
        self.stop_after_call(span, true);
        result
    }

    /// `receiver` is a copy from before the arguments. A method that changes it takes and writes
    /// `place` instead, unless that is empty.
    pub(super) fn method(
        &mut self,
        method: &Named,
        [receiver, place]: [&str; 2],
        arguments: &[Value],
        slot: Slot,
    ) -> String {
        let (passed, span) = (self.passed(arguments), method.name.span());
        let constants = arguments.iter().map(known).collect::<Option<Vec<_>>>();
        let constants =
            constants.map(|it| generated!(span => &|__hetero_it| (__hetero_it, #(#it,)*)));
        let function = self.function(method, constants);
        let [changes, returned] =
            ["is_changed", "returned"].map(|it| self.hole(method.ask(it, TokenStream::new())));
        let (ty, name) = (self.variable_of(slot, span), self.name("value"));
        let new = self.part(&format!("{name}_both.field_0"), method.owner, span);
        let (current, update) = match place {
            "" => (receiver, String::new()),
            _ => (place, format!("{place} = {new};")),
        };
        emit!(self, "#if {changes}\n{returned} {name}_both = {function}(PASS, {current}{passed});");
        emit!(self, "{update}\n{ty} {name} = PLACE({ty}, {name}_both.field_1);");
        emit!(self, "#else\n{ty} {name} = {function}(PASS, {receiver}{passed});\n#endif");
        self.stop_after_call(span, true);
        name
    }

    /// `constants` makes the arguments of a receiver, if they are known.
    fn function(&mut self, function: &Named, constants: Option<TokenStream>) -> String {
        let constants = optional(constants);
        self.hole(
            function
                .ask("describe", generated!(function.name.span() => #constants, __hetero_source)),
        )
    }

    /// Evaluates the arguments, and lists each after a comma.
    pub(super) fn passed(&mut self, arguments: &[Value]) -> String {
        arguments.iter().map(|it| format!(", {}", self.value(it))).collect()
    }
}
