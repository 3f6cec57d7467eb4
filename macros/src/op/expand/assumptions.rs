//! Code that never runs, and that compiles only if the op's tokens mean what they were taken to.

use proc_macro2::{Ident, Span, TokenStream};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::{callee, runtime};
use crate::op::model::Assumption;

pub fn confirm(assumption: &Assumption) -> TokenStream {
    match assumption {
        // `_` does not touch what it matches, but `Deref` would borrow what is already lent.
        Assumption::OwnFields(base, members) => {
            let span = members.last().map_or_else(Span::call_site, Spanned::span);
            // rustc's message shows the name only if it seems to be the user's.
            let value = Ident::new("an_op_cannot_reach_a_field_through_deref", span);
            let mutable = syn::Token![mut](span);
            generated!(span => {
                let #mutable #value = #base.imagine();
                let __hetero_lent = &mut #value;
                let _ = #value #(.#members)*;
                ::core::hint::black_box(__hetero_lent);
            })
        }
        Assumption::DeviceFunction { callee: number, path, arguments, result } => {
            let (confirm, twin) = (runtime("not_shadowed", path.span()), callee(*number));
            generated!(path.span() => #confirm(#twin::compare_with(#path, #arguments, #result));)
        }
        Assumption::LeavesAlone(function) => function.ask("leaves_alone", TokenStream::new()),
        Assumption::Shareable(path) => {
            let confirm = runtime("shareable", path.span());
            generated!(path.span() => #confirm(&#path);)
        }
        Assumption::TupleStruct(path, slot) => {
            generated!(path.span() => let #path(..) = #slot.imagine();)
        }
        Assumption::NumberFunction { ty, name, arguments, result } => {
            let [scalar, same] = ["scalar", "same_function"].map(|it| runtime(it, name.span()));
            generated!(name.span() =>
                let _ = #scalar::<#ty>;
                #result.tie(#same(<#ty>::#name, #ty::#name)(#(#arguments.imagine()),*));
            )
        }
        Assumption::InherentMethod(name, receiver) => {
            let decoy = if name.unraw() == "len" { "ArrayLen" } else { "TotalCmp" };
            let [decoy, inherent] = [decoy, "InherentMethod"].map(|it| runtime(it, name.span()));
            generated!(name.span() => {
                use #decoy as _;
                let #inherent = #receiver.imagine().#name();
            })
        }
    }
}
