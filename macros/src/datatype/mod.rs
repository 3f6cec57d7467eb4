//! `#[datatype]` and `#[derive(Datatype)]`.

mod expand;
pub mod model;

use proc_macro2::TokenStream;
use quote::quote;
use syn::punctuated::Punctuated;
use syn::{DeriveInput, Path, Token, parse_quote};

use model::{Model, Repr};

pub fn derive(item: TokenStream) -> syn::Result<TokenStream> {
    let input = syn::parse2(item)?;
    Ok(expand::datatype(&Model::check(&input)?))
}

/// Adds `repr(C)` and the derives. They run after rustc has removed fields that `cfg` turns off.
pub fn attribute(arguments: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    if !arguments.is_empty() {
        return Err(syn::Error::new_spanned(arguments, "`#[datatype]` takes no arguments"));
    }
    let mut input: DeriveInput = syn::parse2(item)
        .map_err(|error| syn::Error::new(error.span(), "expected a struct or an enum"))?;
    let is_empty_enum = matches!(&input.data, syn::Data::Enum(data) if data.variants.is_empty());
    if !Repr::of(&input.attrs).is_chosen() && !is_empty_enum {
        input.attrs.push(parse_quote!(#[repr(C)]));
    }
    let wanted: [(&str, Path); 3] = [
        ("Clone", parse_quote!(::hetero::__private::CloneFields)),
        ("Copy", parse_quote!(::hetero::__private::CopyFields)),
        ("Datatype", parse_quote!(::hetero::Datatype)),
    ];
    let missing = wanted.iter().filter(|(name, _)| !derives(&input, name)).map(|(_, path)| path);
    Ok(quote!(#[derive(#(#missing),*)] #input))
}

/// `Clone`, bounded on the fields and not on the parameters, so that markers need not have it.
pub fn derive_clone(item: TokenStream) -> syn::Result<TokenStream> {
    let body = quote!(
        #[inline]
        fn clone(&self) -> Self {
            *self
        }
    );
    Ok(expand::where_fields_are_copy(&syn::parse2(item)?, quote!(::core::clone::Clone), body))
}

/// `Copy`, bounded like [`derive_clone`].
pub fn derive_copy(item: TokenStream) -> syn::Result<TokenStream> {
    Ok(expand::where_fields_are_copy(&syn::parse2(item)?, quote!(::core::marker::Copy), quote!()))
}

fn derives(input: &DeriveInput, name: &str) -> bool {
    let parse = Punctuated::<Path, Token![,]>::parse_terminated;
    let lists = input.attrs.iter().filter(|attribute| attribute.path().is_ident("derive"));
    lists
        .filter_map(|attribute| attribute.parse_args_with(parse).ok())
        .flatten()
        .any(|path| path.segments.last().is_some_and(|last| last.ident == name))
}
