//! `op!` and `#[device_fn]`: Rust that runs on the host, and is printed as OpenCL C for devices.
//!
//! The macro infers no types. It rewrites the closure so that each value passes through a `Slot`,
//! whose type rustc then infers, and leaves holes in the C text that those types fill at run time.

mod calls;
mod control;
mod methods;
mod patterns;
mod places;
mod translator;
mod values;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, Expr, FnArg, ItemFn, Pat, ReturnType, parse_quote};

use crate::errors::Errors;
use translator::Translator;

pub fn op(input: TokenStream) -> syn::Result<TokenStream> {
    let mut closure = syn::parse2(input)?;
    while let Expr::Group(group) = closure {
        closure = *group.expr;
    }
    let Expr::Closure(closure) = closure else {
        return Err(Error::new_spanned(closure, "expected a closure, such as `|x: f32| x * x`"));
    };
    if let Some(word) = closure.asyncness {
        return Err(Error::new_spanned(word, "an op cannot be `async`"));
    }
    let parameters = Vec::from_iter(closure.inputs);
    Ok(Translator::function(&parameters, &closure.output, *closure.body)?.op)
}

/// Keeps the function, and adds a type of the same name, through which ops find its twin.
pub fn device_fn(arguments: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let function: ItemFn = syn::parse2(item)?;
    let (signature, visibility) = (&function.sig, &function.vis);
    let mut errors = Errors::default();
    if !arguments.is_empty() {
        errors.add(arguments, "`#[device_fn]` takes no arguments");
    }
    if !signature.generics.params.is_empty() {
        errors.add(&signature.generics, "a device function cannot be generic");
    }
    if signature.asyncness.is_some() || signature.unsafety.is_some() {
        errors.add(signature, "a device function cannot be `async` or `unsafe`");
    }
    let (mut parameters, mut types) = (Vec::new(), Vec::new());
    for input in &signature.inputs {
        match input {
            FnArg::Typed(typed) => {
                parameters.push(Pat::Type(typed.clone()));
                types.push(&typed.ty);
            }
            FnArg::Receiver(receiver) => {
                errors.add(receiver, "a method cannot run on a device: write a free function");
            }
        }
    }
    errors.finish()?;

    let output: syn::Type = match &signature.output {
        ReturnType::Type(_, output) => (**output).clone(),
        ReturnType::Default => parse_quote!(()),
    };
    let block = (*function.block).clone();
    let body = Expr::Block(syn::ExprBlock { attrs: Vec::new(), label: None, block });
    let translator::Function { op, helpers } =
        Translator::function(&parameters, &parse_quote!(-> #output), body)?;
    let name = &signature.ident;
    Ok(quote! {
        #[allow(dead_code, reason = "ops call its twin")]
        #function

        #[doc(hidden)]
        #[derive(Debug)]
        #[allow(non_camel_case_types)]
        #visibility enum #name {}

        impl #name {
            #[doc(hidden)]
            pub const A_DEVICE_FUNCTION_CANNOT_CALL_ITSELF: () =
                { #(<#helpers>::A_DEVICE_FUNCTION_CANNOT_CALL_ITSELF;)* };

            #[doc(hidden)]
            #[inline]
            #visibility fn op() -> impl ::hetero::ops::Function<(#(#types,)*), Output = #output> + ::core::marker::Sync {
                #op
            }
        }
        const _: () = #name::A_DEVICE_FUNCTION_CANNOT_CALL_ITSELF;
    })
}
