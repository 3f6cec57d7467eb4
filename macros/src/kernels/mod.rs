//! `#[kernels]`: collect the shared Rust types, have clang read the source, and emit bindings.

// Each language alone leaves some of the shared code unused.
#![cfg_attr(not(all(feature = "opencl", feature = "cuda")), allow(dead_code))]

mod arguments;
mod bind;
#[cfg(feature = "cuda")]
mod cuda;
mod inputs;
#[cfg(feature = "opencl")]
mod opencl;
mod source;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Item, ItemMod};

use crate::reexport::Runtime;
use arguments::{Arguments, Language};
use bind::imports::DefinitionRequest;
use bind::{expand, shared};
use inputs::Inputs;

pub fn attribute(
    runtime: &Runtime,
    arguments: TokenStream,
    item: TokenStream,
) -> syn::Result<TokenStream> {
    let expected = |span| syn::Error::new(span, "expected a module with braces: `mod name {}`");
    let mut module: ItemMod = syn::parse2(item).map_err(|error| expected(error.span()))?;
    let Some((_, items)) = &mut module.content else { return Err(expected(module.ident.span())) };
    syn::parse2::<Arguments>(arguments.clone())?;

    let request = DefinitionRequest::new(module.ident.clone(), quote!(#runtime #arguments), items)?;
    items.push(Item::Verbatim(request.start()));
    Ok(quote!(#module))
}

/// Runs in the module each time a shared type's macro has added its definition to the request.
pub fn resume(request: TokenStream) -> syn::Result<TokenStream> {
    let request: DefinitionRequest = syn::parse2(request)?;
    if let Some(next) = request.ask_next() {
        return Ok(next);
    }
    let (runtime, arguments) = Runtime::split(request.arguments.clone())?;
    let arguments: Arguments = syn::parse2(arguments)?;
    let shared = shared::declare(arguments.language, &request.definitions()?)?;
    let inputs = Inputs::gather(&arguments, &shared)?;
    let bindings = match arguments.language {
        #[cfg(feature = "opencl")]
        Language::OpenCl => opencl::read(&request.module, &inputs)?,
        #[cfg(feature = "cuda")]
        Language::Cuda => cuda::read(&request.module, &inputs)?,
        #[allow(unreachable_patterns)]
        other => {
            let feature = format!("{other:?}").to_lowercase();
            return Err(inputs.error(format!(
                "this source needs hetero's feature `{feature}`\nhelp: run `cargo add hetero --features {feature}`"
            )));
        }
    };
    Ok(runtime.redirect(expand::module_items(&request.module, &arguments, &bindings)))
}
