//! `#[main]` and `#[test]`: a function of the world becomes one that starts and ends MPI.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse::Parser;
use syn::{Expr, ItemFn, Visibility};

use crate::errors::Errors;

pub fn main(arguments: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    if !arguments.is_empty() {
        return Err(syn::Error::new_spanned(arguments, "`#[hetero::main]` takes no arguments"));
    }
    let function = check(item)?;
    let ident = function.sig.ident.clone();
    let call =
        quote_spanned!(Span::call_site().located_at(ident.span())=> ::hetero::mpi::run(#ident));
    Ok(wrap(function, call))
}

pub fn test(arguments: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let (mut ranks, mut timeout) = (None::<Expr>, None::<Expr>);
    let parser = syn::meta::parser(|meta| {
        let setting = match meta.path.get_ident() {
            Some(name) if name == "ranks" => &mut ranks,
            Some(name) if name == "timeout" => &mut timeout,
            _ => return Err(meta.error("expected `ranks = N` or `timeout = SECONDS`")),
        };
        *setting = Some(meta.value()?.parse()?);
        Ok(())
    });
    parser.parse2(arguments)?;
    let ranks = ranks.map_or(quote!(2), |ranks| quote!(#ranks));
    let timeout = timeout.map_or(quote!(60), |timeout| quote!(#timeout));

    let function = check(item)?;
    let ident = function.sig.ident.clone();
    let name = ident.to_string();
    let path = quote!(::core::concat!(::core::module_path!(), "::", #name));
    let wrapped =
        wrap(function, quote!(::hetero::__private::test(#path, #ranks, #timeout, #ident)));
    Ok(quote!(#[::core::prelude::v1::test] #wrapped))
}

fn check(item: TokenStream) -> syn::Result<ItemFn> {
    let function: ItemFn = syn::parse2(item)?;
    let signature = &function.sig;
    let mut errors = Errors::default();
    if signature.inputs.len() != 1 {
        let message = "this function must take one parameter: `world: &hetero::Comm`";
        errors.add(&signature.ident, message);
    }
    if let Some(asyncness) = signature.asyncness {
        errors.add(asyncness, "this function cannot be `async`");
    }
    errors.finish().map(|()| function)
}

/// Puts `function` inside one of the same name and attributes, whose body is `call`.
fn wrap(mut function: ItemFn, call: TokenStream) -> TokenStream {
    let attributes = std::mem::take(&mut function.attrs);
    let (outer, inner): (Vec<_>, _) =
        attributes.into_iter().partition(|it| matches!(it.style, syn::AttrStyle::Outer));
    function.attrs = inner;
    let visibility = std::mem::replace(&mut function.vis, Visibility::Inherited);
    let ident = &function.sig.ident;
    quote! {
        #(#outer)*
        #visibility fn #ident() {
            #function
            #call
        }
    }
}
