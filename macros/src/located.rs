//! `#[located]`, which the runtime puts on each algorithm so that its errors and the trace name the call.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ItemFn;

pub fn attribute(_: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let ItemFn { attrs, vis, sig, block } = syn::parse2(item)?;
    let (name, output) = (sig.ident.to_string(), &sig.output);
    Ok(quote! {
        #(#attrs)*
        #[track_caller]
        #vis #sig {
            fn once<R>(body: impl FnOnce() -> R) -> R {
                body()
            }
            let location = ::core::panic::Location::caller();
            let _traced = crate::trace::enter_algorithm(#name, location)?;
            once(move || #output #block).map_err(|error| error.in_call(#name, location))
        }
    })
}
