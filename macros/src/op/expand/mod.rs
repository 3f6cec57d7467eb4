//! The code that a checked op expands to: a closure for the host, and one that describes its C.

/// Code that rustc blames on the user's token at `span`, and that lints know to be generated.
macro_rules! generated {
    ($span:expr => $($code:tt)*) => {{
        let span = ::proc_macro2::Span::mixed_site().located_at($span);
        ::quote::quote_spanned!(span=> $($code)*)
    }};
}

mod assumptions;
mod device;
mod functions;
mod host;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::model::{Callee, Capture, Function, Group, Named, Slot, Table};
pub use functions::{function, methods};

pub fn op(function: &Function) -> TokenStream {
    let Function { slots, groups, .. } = function;
    let captures = function.captures.iter().map(|(capture, place)| quote!(let #capture = #place;));
    let tables = function.tables.iter().map(|(table, place)| match table.is_constant {
        true => generated!(place.span() => let #table = ::hetero::__private::op::Lend::lend(&#place);),
        false => generated!(place.span() => let #table = ::hetero::__private::op::ToTable::to_table(&#place);),
    });
    let (on_host, description) = (host::closure(function), device::description(function));
    let assumptions = function.assumptions.iter().map(assumptions::confirm);
    let op = generated!(Span::call_site() =>
        #(let #slots = ::hetero::__private::op::Slot::new();)*
        #(#captures)*
        #(#tables)*
        #[allow(unreachable_code, unused_labels, clippy::diverging_sub_expression)]
        let __hetero_host = ::hetero::__private::op::on_host(#[inline(always)] #on_host);
        let __hetero_device = move |__hetero_source: &mut ::hetero::__private::op::Source| {
            #(#groups)*
            // Each has its own branch, since rustc checks no borrows after one that diverges.
            #(if false { #assumptions })*
            #description
        };
        unsafe { ::hetero::__private::op::op(__hetero_host, __hetero_device) }
    );
    with_callees(function, op)
}

/// A block in which each callee's name is the type of its twin. A function that has none brings no
/// type with it, which leaves that name to `Unmarked`.
fn with_callees(function: &Function, statements: TokenStream) -> TokenStream {
    let names = Vec::from_iter((0..function.callees.len()).map(callee));
    let paths = &function.callees;
    generated!(Span::call_site() => {
        #(#[allow(unused_imports)] use ::hetero::__private::op::Unmarked as #names;)*
        { #(use #paths as #names;)* #statements }
    })
}

fn callee(number: usize) -> Ident {
    own_name("callee", number)
}

/// Where an expression is, for the message of its fault.
fn site(span: Span, message: &str) -> TokenStream {
    let start = span.unwrap();
    let (file, line, column) = (start.file(), start.line() as u32, start.column() as u32);
    generated!(span => &::hetero::__private::op::Site { file: #file, line: #line, column: #column, message: #message })
}

/// A name that no code of the user's can see.
fn own_name(stem: &str, number: usize) -> Ident {
    format_ident!("__hetero_{stem}{number}", span = Span::mixed_site())
}

/// The runtime's item of this name.
fn runtime(name: &str, span: Span) -> TokenStream {
    let name = Ident::new(name, Span::mixed_site().located_at(span));
    generated!(span => ::hetero::__private::op::#name)
}

/// What stands for a function's name in the runtime's types.
fn id(name: &Ident) -> TokenStream {
    let text = name.unraw().to_string();
    generated!(name.span() => { ::hetero::__private::op::id(#text) })
}

fn sign(name: &str, span: Span) -> TokenStream {
    let name = Ident::new(name, Span::mixed_site().located_at(span));
    generated!(span => ::hetero::__private::op::signs::#name)
}

impl Named {
    /// Calls the runtime's function `action` about it, with any further `arguments`.
    fn ask(&self, action: &str, arguments: TokenStream) -> TokenStream {
        let name = &self.name;
        // rustc blames the argument that has the type, which must therefore seem to be the name.
        let [owner, tuple] = [self.owner, self.arguments].map(|slot| {
            let mut slot = own_name("slot", slot.0);
            slot.set_span(slot.span().located_at(name.span()));
            slot
        });
        let (id, action) =
            (id(name), Ident::new(action, Span::mixed_site().located_at(name.span())));
        generated!(name.span() => ::hetero::__private::op::Named::<#id>::#action(#owner, #tuple, #arguments))
    }
}

impl ToTokens for Slot {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        own_name("slot", self.0).to_tokens(tokens);
    }
}

impl ToTokens for Group {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { whole, parts } = self;
        tokens.extend(generated!(Span::call_site() =>
            #(let #parts = ::hetero::__private::op::Slot::new();)*
            #whole.tie((#(#parts,)*));
        ));
    }
}

impl Capture {
    /// Each mention declares this anew, so mentions of one thing end up with one variable.
    fn name(self, stem: &str) -> Ident {
        format_ident!("__hetero_{stem}{}", self.text, span = self.hygiene)
    }
}

impl ToTokens for Capture {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.name("capture").to_tokens(tokens);
    }
}

impl ToTokens for Table {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.capture.name("table").to_tokens(tokens);
    }
}

impl ToTokens for Callee {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match self {
            Self::DeviceFunction(number, generics, span) => {
                let twin = callee(*number);
                tokens.extend(generated!(*span => #twin::op #generics()));
            }
            Self::Op(capture) => capture.to_tokens(tokens),
        }
    }
}
