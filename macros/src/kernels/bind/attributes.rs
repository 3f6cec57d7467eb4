//! The attributes of generated items.

use clang::Entity;
use proc_macro2::TokenStream;
use quote::quote;

/// Names and comments come from C, and a program need not use every kernel.
pub fn lints() -> TokenStream {
    quote! {
        #[allow(dead_code, missing_docs, nonstandard_style, private_interfaces, private_bounds, unreachable_pub)]
        #[allow(clippy::all, clippy::pedantic, rustdoc::all)]
    }
}

/// The entity's comment as plain text, so that none of it becomes a link or a doctest.
pub fn docs(entity: Entity, otherwise: &str) -> TokenStream {
    let escape = |c: char| if "\\`[]<>*_~#".contains(c) { format!("\\{c}") } else { c.into() };
    let clean = |line: &str| {
        let line = line
            .trim()
            .trim_end_matches("*/")
            .trim_start_matches(['/', '*', '!', '<'])
            .trim_end_matches('*');
        line.trim().chars().map(escape).collect::<String>()
    };
    let comment = entity.get_comment().unwrap_or_default();
    let text = comment.lines().map(clean).collect::<Vec<_>>().join("\n");
    let text = if text.trim().is_empty() { otherwise } else { text.trim() };
    quote!(#[doc = #text])
}
