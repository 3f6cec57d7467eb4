//! What `#[device_fn]` expands to: the plain code, and the items through which ops find its twins.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{
    Block, FnArg, GenericParam, Generics, ImplItem, ItemFn, ItemImpl, Signature, parse_quote,
};

use super::{callee, id, op, own_name, sign, with_callees};
use crate::op::twin::Twin;

/// Keeps the function, and adds a type of the same name.
pub fn function(item: &ItemFn, twin: &Twin) -> TokenStream {
    let (name, visibility, op) = (&item.sig.ident, &item.vis, op(&twin.op));
    let Twin { arguments, returned, generics, .. } = twin;
    let (parameters, _, bounds) = generics.split_for_impl();
    let names = names_of(generics);

    let mut plain = item.clone();
    if twin.replaces_body {
        *plain.block = through_twin(&mut plain.sig, twin, quote!(#name::op::<#names>()));
    }
    let callees = (0..twin.op.callees.len()).map(callee);
    let callees =
        with_callees(&twin.op, quote!(#(#callees::A_DEVICE_FUNCTION_CANNOT_CALL_ITSELF;)*));
    // Only its signature tells which instance of a generic function is meant.
    let written =
        arguments.iter().enumerate().map(|(at, ty)| match twin.references.contains(&at) {
            true => quote!(&#ty),
            false => quote!(#ty),
        });
    let called = match names.is_empty() {
        true => quote!(::core::marker::Sized),
        false => quote!(::core::ops::Fn(#(#written),*) -> #returned),
    };
    quote! {
        #[allow(dead_code, reason = "ops call its twin")]
        #plain

        #[doc(hidden)]
        #[derive(::core::fmt::Debug)]
        #[allow(non_camel_case_types)]
        #visibility enum #name {}

        impl #name {
            #[doc(hidden)]
            pub const A_DEVICE_FUNCTION_CANNOT_CALL_ITSELF: () = #callees;

            #[doc(hidden)]
            #[inline]
            #visibility fn op #parameters ()
                -> impl ::hetero::ops::Function<(#(#arguments,)*), Output = #returned> + ::core::marker::Sync
                #bounds
            {
                #op
            }

            #[doc(hidden)]
            #[allow(deprecated)]
            #visibility fn compare_with #parameters (
                __hetero_callee: impl #called,
                _: ::hetero::__private::op::Slot<(#(#arguments,)*)>,
                _: ::hetero::__private::op::Slot<#returned>,
            ) -> impl ::core::marker::Sized #bounds {
                ::hetero::__private::op::ShadowedDeviceFunction(#name::<#names>, __hetero_callee)
            }
        }
        const _: () = #name::A_DEVICE_FUNCTION_CANNOT_CALL_ITSELF;
    }
}

/// Keeps the block, and adds an `impl` for each of its functions.
pub fn methods(block: &ItemImpl, twins: &[Twin]) -> TokenStream {
    let (mut plain, mut added) = (block.clone(), TokenStream::new());
    let functions = plain.items.iter_mut().filter_map(|item| match item {
        ImplItem::Fn(function) => Some(function),
        _ => None,
    });
    for (function, twin) in functions.zip(twins) {
        let (path, implementation) = match &twin.operator {
            Some((name, right)) => operator(block, twin, sign(name, Span::call_site()), right),
            None => method(block, twin, &function.sig),
        };
        added.extend(implementation);
        if twin.replaces_body {
            function.block = through_twin(&mut function.sig, twin, quote!(<Self as #path>::op()));
        }
    }
    quote!(#[allow(dead_code, reason = "ops call its twins")] #plain #added)
}

/// The trait that holds the twin, and its implementation.
fn method(block: &ItemImpl, twin: &Twin, signature: &Signature) -> (TokenStream, TokenStream) {
    let (Twin { arguments, returned, generics, .. }, name) = (twin, &signature.ident);
    let ((parameters, _, bounds), owner) = (generics.split_for_impl(), &block.self_ty);
    let (id, op, own) = (id(name), op(&twin.op), names_of(&signature.generics));
    let path = quote!(::hetero::__private::op::HasFunction<#id, (#(#arguments,)*)>);
    let receiver = if twin.changes_receiver { quote!(Changed) } else { quote!(Unchanged) };
    // An inherent function of the same name would be called instead of a trait's.
    let unshadowed = block.trait_.iter().map(|(_, path, _)| {
        generated!(name.span() =>
            let _ = ::hetero::__private::op::same_function(<Self as #path>::#name::<#own>, Self::#name::<#own>);
        )
    });
    let implementation = quote! {
        #[automatically_derived]
        unsafe impl #parameters #path for #owner #bounds {
            type Returned = #returned;
            type Receiver = ::hetero::__private::op::#receiver;

            #[inline]
            fn op() -> impl ::hetero::ops::Function<(#(#arguments,)*), Output = #returned> {
                #(#unshadowed)*
                #op
            }
        }
    };
    (path, implementation)
}

fn operator(
    block: &ItemImpl,
    twin: &Twin,
    sign: TokenStream,
    right: &syn::Type,
) -> (TokenStream, TokenStream) {
    let (Twin { returned, generics, .. }, op) = (twin, op(&twin.op));
    let ((parameters, _, bounds), owner) = (generics.split_for_impl(), &block.self_ty);
    let runtime = quote!(::hetero::__private::op);
    let path = quote!(#runtime::Overloaded<#sign, #right>);
    let implementation = generated!(Span::call_site() =>
        #[automatically_derived]
        impl #parameters #path for #owner #bounds {
            #[inline]
            fn op() -> impl ::hetero::ops::Function<(Self, #right), Output = #returned> {
                #op
            }
        }

        #[automatically_derived]
        unsafe impl #parameters #runtime::Operator<#sign, #right> for #owner #bounds {
            type Result = #returned;

            #[inline(always)]
            fn evaluate(self, __hetero_right: #right) -> ::core::result::Result<#returned, #runtime::Fault> {
                ::hetero::ops::Function::evaluate(&<Self as #path>::op(), (self, __hetero_right))
            }

            fn describe(_: ::core::option::Option<#right>, __hetero_source: &mut #runtime::Source) -> #runtime::Callee {
                #runtime::callee(<Self as #path>::op(), __hetero_source)
            }
        }
    );
    (path, implementation)
}

/// The types and constants, as arguments.
fn names_of(generics: &Generics) -> TokenStream {
    let names = generics.params.iter().filter_map(|parameter| match parameter {
        GenericParam::Type(it) => Some(&it.ident),
        GenericParam::Const(it) => Some(&it.ident),
        GenericParam::Lifetime(_) => None,
    });
    quote!(#(#names,)*)
}

/// A body that runs `op`, for which the parameters get plain names.
fn through_twin(signature: &mut Signature, twin: &Twin, op: TokenStream) -> Block {
    let mut passed = Vec::new();
    for (at, input) in signature.inputs.iter_mut().enumerate() {
        let name = match input {
            FnArg::Receiver(it) => {
                it.mutability = it.mutability.filter(|_| it.reference.is_some());
                it.self_token.into()
            }
            FnArg::Typed(it) => {
                let name = match &*it.pat {
                    syn::Pat::Ident(written) => written.ident.clone(),
                    _ => own_name("argument", at),
                };
                *it.pat = parse_quote!(#name);
                name
            }
        };
        passed.push(if twin.references.contains(&at) { quote!(*#name) } else { quote!(#name) });
    }
    passed.resize(twin.arguments.len(), quote!(()));
    let call = quote!(::hetero::__private::op::or_panic(#op, (#(#passed,)*)));
    let result = own_name("result", 0);
    match (passed.first(), twin.changes_receiver, &twin.operator) {
        (Some(receiver), true, Some(_)) => parse_quote!({ #receiver = #call; }),
        (Some(receiver), true, None) => {
            parse_quote!({ let #result = #call; #receiver = #result.0; #result.1 })
        }
        _ => parse_quote!({ #call }),
    }
}
