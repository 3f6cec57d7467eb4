//! The code that a checked datatype expands to.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicUsize, Ordering};

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Generics, Member, Type, Variant, Visibility, parse_quote};

use super::model::{Body, Model};

pub fn datatype(model: &Model) -> TokenStream {
    let ident = &model.input.ident;
    let name = ident.unraw().to_string();
    let items = match &model.body {
        Body::Struct(fields) => struct_items(&name, fields),
        Body::Enum(variants) => {
            let tag = match model.repr.integer() {
                Some(tag) => quote!(Some(<::core::primitive::#tag as ::hetero::Datatype>::LAYOUT)),
                None => quote!(None),
            };
            let names = variants.iter().map(|variant| variant.ident.unraw().to_string());
            let idents = variants.iter().map(|variant| &variant.ident);
            let is_generic = !model.input.generics.params.is_empty();
            let validation = (!is_generic).then(|| has_discriminant(model, variants));
            quote! {
                #validation

                const LAYOUT: &'static ::hetero::__private::Layout =
                    &::hetero::__private::Layout::enumeration::<Self>(
                        #name,
                        ::core::option::Option::#tag,
                        &[#((#names, Self::#idents as ::core::primitive::i128)),*],
                    );
            }
        }
    };

    let mut generics = bound_fields(model.input, &quote!(::hetero::Datatype));
    if !generics.params.is_empty() {
        let bounds = &mut generics.make_where_clause().predicates;
        bounds.push(parse_quote!(Self: ::core::marker::Copy + 'static));
    }
    let (impl_generics, type_generics, bounds) = generics.split_for_impl();
    let callback = callback(model.input);
    let comparable = matches!(model.body, Body::Enum(_)).then(|| {
        quote!(impl #impl_generics ::hetero::ops::Comparable for #ident #type_generics #bounds {})
    });
    quote! {
        #[automatically_derived]
        unsafe impl #impl_generics ::hetero::Datatype for #ident #type_generics #bounds {
            #items
        }
        ::hetero::__equivalence! { [#impl_generics] [#ident #type_generics #bounds] }
        #comparable
        #callback
    }
}

/// A `match`, which rustc turns into a test of a range, a table or a search, whichever is best.
fn has_discriminant(model: &Model, variants: &[&Variant]) -> TokenStream {
    let ident = &model.input.ident;
    let integer = model.repr.integer().cloned().unwrap_or_else(|| format_ident!("isize"));
    let constants = Vec::from_iter((0..variants.len()).map(|at| format_ident!("HETERO_{at}")));
    let variants = variants.iter().map(|variant| &variant.ident);
    quote! {
        #[inline]
        fn has_discriminant(__hetero_value: ::core::primitive::i128) -> ::core::primitive::bool {
            #(const #constants: ::core::primitive::#integer = #ident::#variants as ::core::primitive::#integer;)*
            ::core::matches!(__hetero_value as ::core::primitive::#integer, #(#constants)|*)
        }
    }
}

fn struct_items(name: &str, fields: &[(Member, &Type)]) -> TokenStream {
    let described = fields.iter().map(|(member, ty)| {
        let name = match member {
            Member::Named(ident) => ident.unraw().to_string(),
            Member::Unnamed(index) => index.index.to_string(),
        };
        quote!(::hetero::__private::Field::new::<#ty>(#name, ::core::mem::offset_of!(Self, #member)))
    });
    let visited = fields.iter().map(|(member, ty)| {
        quote!(::hetero::__private::Visitor::field::<#ty>(_visitor, ::core::mem::offset_of!(Self, #member));)
    });
    // An attribute macro below the derive can change the struct, so rustc confirms the fields.
    let rebuilt = fields
        .iter()
        .map(|(member, ty)| quote!(#member: ::core::convert::identity::<#ty>(_whole.#member)));
    quote! {
        const LAYOUT: &'static ::hetero::__private::Layout =
            &::hetero::__private::Layout::structure::<Self>(#name, const { &[#(#described),*] });

        #[inline]
        fn visit_fields(_visitor: &mut impl ::hetero::__private::Visitor) {
            let _ = |_whole: Self| Self { #(#rebuilt),* };
            #(#visited)*
        }
    }
}

pub fn where_fields_are_copy(
    input: &DeriveInput,
    implemented: TokenStream,
    body: TokenStream,
) -> TokenStream {
    let ident = &input.ident;
    let generics = bound_fields(input, &quote!(::core::marker::Copy));
    let (impl_generics, type_generics, bounds) = generics.split_for_impl();
    quote! {
        #[automatically_derived]
        impl #impl_generics #implemented for #ident #type_generics #bounds { #body }
    }
}

fn bound_fields(input: &DeriveInput, bound: &TokenStream) -> Generics {
    let mut generics = input.generics.clone();
    if let (Data::Struct(data), false) = (&input.data, generics.params.is_empty()) {
        for ty in data.fields.iter().map(|field| &field.ty) {
            let predicate = syn::parse_quote_spanned!(ty.span()=> #ty: #bound);
            generics.make_where_clause().predicates.push(predicate);
        }
    }
    generics
}

/// A macro with the type's own name, through which `#[kernels]` asks for the definition.
fn callback(input: &DeriveInput) -> TokenStream {
    // Tokens and position can repeat inside a user's macro, so a count keeps the names apart.
    static EXPANSIONS: AtomicUsize = AtomicUsize::new(0);
    let mut definition = input.clone();
    definition.attrs.retain(|attribute| super::model::is_named(attribute.path(), "repr"));
    let definition = definition.into_token_stream();
    let mut hasher = DefaultHasher::new();
    definition.to_string().hash(&mut hasher);
    EXPANSIONS.fetch_add(1, Ordering::Relaxed).hash(&mut hasher);

    let (ident, visibility) = (&input.ident, &input.vis);
    let unique = format_ident!("__hetero_{:x}", hasher.finish(), span = Span::call_site());
    let export = matches!(visibility, Visibility::Public(_)).then(|| quote!(#[macro_export]));
    quote! {
        #[doc(hidden)]
        #[allow(non_local_definitions, unused_macros, clippy::crate_in_macro_def)]
        #export
        macro_rules! #unique {
            ($($request:tt)*) => { ::hetero::__private::resume_kernels! { $($request)* { #definition } } };
        }
        #[doc(hidden)]
        #[allow(unused_imports, clippy::single_component_path_imports)]
        #visibility use #unique as #ident;
    }
}
