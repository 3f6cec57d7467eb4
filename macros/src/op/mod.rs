//! `op!` and `#[device_fn]`: Rust that runs on the host, and is printed as C for devices.
//!
//! syn parses the tokens, `check` turns them into the `model` or refuses them, and `expand` prints
//! that model and cannot fail. No step infers a type: each value passes through a `Slot`, whose
//! type rustc infers, and those types fill holes in the C text at run time.

mod cfg;
mod check;
mod expand;
mod model;
mod twin;

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::visit_mut::VisitMut;
use syn::{Error, Expr, Item};

use crate::reexport::Runtime;
use cfg::{Remover, Split};

pub fn op(runtime: &Runtime, input: TokenStream) -> syn::Result<TokenStream> {
    if let Some(Split { condition, with, without }) = cfg::split(&input, Remover::visit_expr_mut)? {
        let made = quote_spanned!(Span::mixed_site()=> __hetero_op);
        return Ok(quote!({
            #[cfg(#condition)]
            let #made = ::hetero::op!(#runtime #with);
            #[cfg(not(#condition))]
            let #made = ::hetero::op!(#runtime #without);
            #made
        }));
    }
    cfg::refuse_cfg_attr(input.clone())?;
    let closure: Expr = syn::parse2(input)?;
    let Expr::Closure(closure) = check::bare(&closure) else {
        return Err(Error::new_spanned(closure, "expected a closure, such as `|x: f32| x * x`"));
    };
    Ok(expand::op(&check::closure(closure, &[])?))
}

pub fn device_fn(
    runtime: &Runtime,
    arguments: TokenStream,
    item: TokenStream,
) -> syn::Result<TokenStream> {
    if !arguments.is_empty() {
        return Err(Error::new_spanned(arguments, "`#[device_fn]` takes no arguments but `crate`"));
    }
    if let Some(Split { condition, with, without }) = cfg::split(&item, Remover::visit_item_mut)? {
        return Ok(quote! {
            #[cfg(#condition)]
            #[::hetero::device_fn(#runtime)]
            #with
            #[cfg(not(#condition))]
            #[::hetero::device_fn(#runtime)]
            #without
        });
    }
    match syn::parse2(item)? {
        Item::Fn(function) => Ok(expand::function(&function, &twin::of_function(&function)?)),
        Item::Impl(block) => Ok(expand::methods(&block, &twin::of_methods(&block)?)),
        other => Err(Error::new_spanned(other, "`#[device_fn]` goes on a function or an `impl`")),
    }
}
