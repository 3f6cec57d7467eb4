//! The op as a C function. Its text has holes, `_0`, `_1` and so on, which the runtime defines as
//! macros once rustc has inferred the types. The other macros are those of `kernel.cl`.

/// Adds a line to the C text.
macro_rules! emit {
    ($writer:expr, $($line:tt)*) => {{
        let line = format!($($line)*);
        $writer.text += &line;
        $writer.text.push('\n');
    }};
}

mod calls;
mod control;
mod patterns;
mod values;

use std::collections::HashMap;

use proc_macro2::{Span, TokenStream};
use quote::quote;

use super::{runtime, site};
use crate::op::model::{Function, Slot, Table};
use control::Loop;

/// Statements that add the function to `__hetero_source`, and end in its name.
pub fn description(function: &Function) -> TokenStream {
    let mut writer = Writer::default();
    let result = writer.variable_of(function.result, Span::call_site());
    let mut signature = String::new();
    for (at, parameter) in function.parameters.iter().enumerate() {
        signature +=
            &format!(", {} argument{at}", writer.variable_of(parameter.slot, parameter.span));
    }
    emit!(writer, "{result} NAME(CONTEXT{signature}) {{\n{result} result = ZERO({result});");
    for (at, parameter) in function.parameters.iter().enumerate() {
        writer.bind(&parameter.pattern, &format!("argument{at}"));
    }
    writer.expr(&function.body, Some("result"));
    emit!(writer, "return result;\n}}");

    let Writer { text, holes, variables, .. } = writer;
    let impure =
        function.is_impure.then(|| generated!(Span::call_site() => __hetero_source.impure();));
    let values = function.captures.iter().map(|(capture, _)| capture.name("parameter"));
    let parameters = values.chain(function.tables.iter().map(|(it, _)| it.capture.name("lent")));
    generated!(Span::call_site() =>
        #(let #parameters = <::hetero::__private::op::Captured as ::core::default::Default>::default();)*
        #impure
        let __hetero_holes = [#(#holes),*];
        __hetero_source.function_with(#text, &__hetero_holes, &[#(#variables),*])
    )
}

#[derive(Default)]
struct Writer {
    text: String,
    /// Expressions of the runtime's `Hole` type.
    holes: Vec<TokenStream>,
    /// The hole of each type.
    types: HashMap<Slot, usize>,
    /// The hole of each variable's type.
    variables: Vec<usize>,
    loops: Vec<Loop>,
    /// The `Walk` of each variable that only counts through a range.
    counters: HashMap<usize, String>,
    names: usize,
}

impl Writer {
    /// A name that nothing else in the function has.
    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    /// The C text that stands for `hole`.
    fn hole(&mut self, hole: TokenStream) -> String {
        self.holes.push(hole);
        format!("_{}", self.holes.len() - 1)
    }

    fn type_of(&mut self, slot: Slot, span: Span) -> String {
        if !self.types.contains_key(&slot) {
            self.types.insert(slot, self.holes.len());
            self.hole(generated!(span => #slot.name()));
        }
        format!("_{}", self.types[&slot])
    }

    /// The type of a new variable, which takes room on a work-item's stack.
    fn variable_of(&mut self, slot: Slot, span: Span) -> String {
        let ty = self.type_of(slot, span);
        self.variables.push(self.types[&slot]);
        ty
    }

    fn len_of(&mut self, array: Slot, span: Span) -> String {
        let len_of = runtime("len_of", span);
        self.hole(generated!(span => #len_of(#array)))
    }

    fn constant(&mut self, tokens: &TokenStream, slot: Slot, span: Span) -> String {
        self.hole(generated!(span => __hetero_source.constant(#slot.tie(#tokens))))
    }

    /// Returns if there is a fault, for which the expression at `span` is to blame.
    fn stop_if(&mut self, may_fail: TokenStream, span: Span, message: &str) {
        let site = site(span, message);
        let stop = self.hole(generated!(span => {
            let __hetero_may_fail = #may_fail;
            __hetero_source.stop_if(__hetero_may_fail, ::core::option::Option::Some(#site))
        }));
        emit!(self, "{stop}");
    }

    /// The same after a call. One of an op has a better site of its own.
    fn stop_after_call(&mut self, span: Span, is_blamed: bool) {
        let site = optional(is_blamed.then(|| site(span, "")));
        let stop = self.hole(generated!(span => __hetero_source.stop_after_call(#site)));
        emit!(self, "{stop}");
    }

    /// A field or element, of the type `slot`. C has none where Rust's has no size.
    fn part(&mut self, place: &str, slot: Slot, span: Span) -> String {
        format!("PLACE({}, {place})", self.type_of(slot, span))
    }

    /// Keeps a C expression's value in a new variable.
    fn temporary(&mut self, expression: &str, slot: Slot, span: Span) -> String {
        let (ty, name) = (self.variable_of(slot, span), self.name("value"));
        emit!(self, "{ty} {name} = {expression};");
        name
    }
}

fn optional(value: Option<TokenStream>) -> TokenStream {
    value.map_or(
        quote!(::core::option::Option::None),
        |it| quote!(::core::option::Option::Some(#it)),
    )
}

/// The holes of a table's elements and of its length.
fn holes_of(table: Table, span: Span) -> TokenStream {
    let parameter = table.capture.name("lent");
    generated!(span => __hetero_source.table(&#parameter, &#table))
}

/// How the runtime names a field in C.
fn member(member: &syn::Member) -> String {
    match member {
        syn::Member::Named(name) => format!(".field_{}", syn::ext::IdentExt::unraw(name)),
        syn::Member::Unnamed(index) => format!(".field_{}", index.index),
    }
}
