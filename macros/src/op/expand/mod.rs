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
mod host;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ItemFn;
use syn::spanned::Spanned;

use super::model::{Assumption, Callee, Capture, Function, Group, Slot};

pub fn op(function: &Function) -> TokenStream {
    let Function { slots, groups, .. } = function;
    let captures = function.captures.iter().map(|(capture, place)| quote!(let #capture = #place;));
    let (on_host, description) = (host::closure(function), device::description(function));
    let assumptions = function.assumptions.iter().map(assumptions::confirm);
    generated!(Span::call_site() => {
        #(let #slots = ::hetero::__private::op::Slot::new();)*
        #(#captures)*
        #[allow(unreachable_code, unused_labels)]
        let __hetero_host = ::hetero::__private::op::on_host(#[inline(always)] #on_host);
        let __hetero_device = move |__hetero_source: &mut ::hetero::__private::op::Source| {
            #(#groups)*
            // Each has its own branch, since rustc checks no borrows after one that diverges.
            #(if false { #assumptions })*
            #description
        };
        unsafe { ::hetero::__private::op::op(__hetero_host, __hetero_device) }
    })
}

/// Keeps the function, and adds a type of the same name, through which ops find its twin.
pub fn device_fn(item: &ItemFn, function: &Function) -> TokenStream {
    let (name, visibility, op) = (&item.sig.ident, &item.vis, op(function));
    let types = function.parameters.iter().map(|parameter| &parameter.ty);
    let output = function.output.as_ref().map_or(quote!(()), ToTokens::to_token_stream);
    let callees = function.assumptions.iter().filter_map(|assumption| match assumption {
        Assumption::DeviceFunction(path) => Some(path),
        _ => None,
    });
    quote! {
        #[allow(dead_code, reason = "ops call its twin")]
        #item

        #[doc(hidden)]
        #[derive(::core::fmt::Debug)]
        #[allow(non_camel_case_types)]
        #visibility enum #name {}

        impl #name {
            #[doc(hidden)]
            pub const A_DEVICE_FUNCTION_CANNOT_CALL_ITSELF: () =
                { #(<#callees>::A_DEVICE_FUNCTION_CANNOT_CALL_ITSELF;)* };

            #[doc(hidden)]
            #[inline]
            #visibility fn op() -> impl ::hetero::ops::Function<(#(#types,)*), Output = #output> + ::core::marker::Sync {
                #op
            }

            #[doc(hidden)]
            #[allow(deprecated)]
            #visibility fn compare_with(__hetero_callee: impl ::core::marker::Sized) -> impl ::core::marker::Sized {
                ::hetero::__private::op::ShadowedDeviceFunction(#name, __hetero_callee)
            }
        }
        const _: () = #name::A_DEVICE_FUNCTION_CANNOT_CALL_ITSELF;
    }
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

/// The op that is a method of numbers.
fn method(name: &Ident) -> TokenStream {
    generated!(name.span() => ::hetero::ops::device_methods::#name)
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

impl ToTokens for Callee {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match self {
            Self::DeviceFunction(path) => tokens.extend(generated!(path.span() => <#path>::op())),
            Self::Op(capture) => capture.to_tokens(tokens),
        }
    }
}
