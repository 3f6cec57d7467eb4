//! `#[kernels]`: collect the shared Rust types, have clang read the source, and emit bindings.

mod arguments;
mod bind;
mod opencl;
mod source;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Item, ItemMod};

use arguments::Arguments;
use bind::imports::DefinitionRequest;
use bind::{expand, shared};

pub fn attribute(arguments: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let expected = |span| syn::Error::new(span, "expected a module with braces: `mod name {}`");
    let mut module: ItemMod = syn::parse2(item).map_err(|error| expected(error.span()))?;
    let Some((_, items)) = &mut module.content else { return Err(expected(module.ident.span())) };
    syn::parse2::<Arguments>(arguments.clone())?;

    let request = DefinitionRequest::new(module.ident.clone(), arguments, items)?;
    items.push(Item::Verbatim(request.start()));
    Ok(quote!(#module))
}

/// Runs in the module each time a shared type's macro has added its definition to the request.
pub fn resume(request: TokenStream) -> syn::Result<TokenStream> {
    let request: DefinitionRequest = syn::parse2(request)?;
    if let Some(next) = request.ask_next() {
        return Ok(next);
    }
    let arguments: Arguments = syn::parse2(request.arguments.clone())?;
    let shared = shared::declare(&request.definitions()?)?;
    let bindings = opencl::read(&request.module, &arguments, &shared)?;
    Ok(expand::module_items(&request.module, &arguments, &bindings))
}
