//! `op!` and `#[device_fn]`: Rust that runs on the host, and is printed as C for devices.
//!
//! syn parses the tokens, `check` turns them into the `model` or refuses them, and `expand` prints
//! that model and cannot fail. No step infers a type: each value passes through a `Slot`, whose
//! type rustc infers, and those types fill holes in the C text at run time.

mod check;
mod expand;
mod model;

use proc_macro2::TokenStream;
use syn::{Error, Expr, ItemFn};

pub fn op(input: TokenStream) -> syn::Result<TokenStream> {
    let closure: Expr = syn::parse2(input.clone())?;
    let Expr::Closure(closure) = check::bare(&closure) else {
        return Err(Error::new_spanned(closure, "expected a closure, such as `|x: f32| x * x`"));
    };
    Ok(expand::op(&check::closure(closure, input)?))
}

pub fn device_fn(arguments: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    if !arguments.is_empty() {
        return Err(Error::new_spanned(arguments, "`#[device_fn]` takes no arguments"));
    }
    let function: ItemFn = syn::parse2(item)?;
    Ok(expand::device_fn(&function, &check::function(&function)?))
}
