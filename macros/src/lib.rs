//! The procedural macros of hetero. They are documented where the `hetero` crate re-exports them.

#![allow(missing_docs, reason = "examples must be compiled against the runtime")]

mod datatype;
mod entry;
mod errors;
#[cfg(any(feature = "opencl", feature = "cuda"))]
mod kernels;
mod located;
mod op;
mod reexport;

use proc_macro::TokenStream;
use reexport::Runtime;

#[proc_macro_attribute]
pub fn datatype(arguments: TokenStream, item: TokenStream) -> TokenStream {
    attribute(|_, arguments, item| datatype::attribute(arguments, item), arguments, item)
}

#[proc_macro_derive(Datatype, attributes(hetero))]
pub fn derive_datatype(item: TokenStream) -> TokenStream {
    let item = item.into();
    finish(Runtime::of_derive(&item).and_then(|it| Ok(it.redirect(datatype::derive(item)?))))
}

#[proc_macro_derive(CloneFields)]
pub fn derive_clone_fields(item: TokenStream) -> TokenStream {
    finish(datatype::derive_clone(item.into()))
}

#[proc_macro_derive(CopyFields)]
pub fn derive_copy_fields(item: TokenStream) -> TokenStream {
    finish(datatype::derive_copy(item.into()))
}

#[proc_macro_attribute]
pub fn main(arguments: TokenStream, item: TokenStream) -> TokenStream {
    attribute(|_, arguments, item| entry::main(arguments, item), arguments, item)
}

#[proc_macro_attribute]
pub fn located(arguments: TokenStream, item: TokenStream) -> TokenStream {
    attribute(|_, arguments, item| located::attribute(arguments, item), arguments, item)
}

#[proc_macro_attribute]
pub fn test(arguments: TokenStream, item: TokenStream) -> TokenStream {
    attribute(|_, arguments, item| entry::test(arguments, item), arguments, item)
}

#[proc_macro]
pub fn op(closure: TokenStream) -> TokenStream {
    // As an expression, several errors need a block.
    let errors = |error: syn::Error| {
        let errors = error.into_compile_error();
        quote::quote!({ #errors })
    };
    let expansion = Runtime::split(closure.into())
        .and_then(|(it, closure)| Ok(it.redirect(op::op(&it, closure)?)));
    expansion.unwrap_or_else(errors).into()
}

#[proc_macro_attribute]
pub fn device_fn(arguments: TokenStream, item: TokenStream) -> TokenStream {
    attribute(op::device_fn, arguments, item)
}

#[cfg(any(feature = "opencl", feature = "cuda"))]
#[proc_macro_attribute]
pub fn kernels(arguments: TokenStream, item: TokenStream) -> TokenStream {
    attribute(kernels::attribute, arguments, item)
}

#[cfg(any(feature = "opencl", feature = "cuda"))]
#[proc_macro]
pub fn resume_kernels(request: TokenStream) -> TokenStream {
    finish(kernels::resume(request.into()))
}

type Expansion = syn::Result<proc_macro2::TokenStream>;

fn finish(expansion: Expansion) -> TokenStream {
    expansion.unwrap_or_else(syn::Error::into_compile_error).into()
}

/// On an error the item is kept, so that its uses give no further errors and editors keep working.
fn attribute(
    expand: fn(&Runtime, proc_macro2::TokenStream, proc_macro2::TokenStream) -> Expansion,
    arguments: TokenStream,
    item: TokenStream,
) -> TokenStream {
    let expand = |(runtime, arguments): (Runtime, _)| {
        Ok(runtime.redirect(expand(&runtime, arguments, item.clone().into())?))
    };
    match Runtime::split(arguments.into()).and_then(expand) {
        Ok(expanded) => expanded.into(),
        Err(error) => TokenStream::from_iter([error.into_compile_error().into(), item]),
    }
}
