//! Structs and enums: Rust mirrors of C's, and assertions that both languages lay them out alike.

use std::fmt::Write;

use clang::{Entity, EntityKind, Type};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;

use super::attributes::{docs, lints};
use super::names::rust_ident;
use super::shared::{Contents, Shared};
use super::types::{BoundType, LayoutCheck, TypeBinder};
use crate::kernels::arguments::Language;
use crate::kernels::source::spelling::unqualified;

/// A field of a C struct.
struct Member {
    name: String,
    offset: usize,
    size: usize,
    bound: BoundType,
}

impl<'tu> TypeBinder<'_, 'tu> {
    /// Notes a Rust type that was declared to the kernels, and asserts that clang understood it.
    pub fn bind_shared(&mut self, typedef: Entity<'tu>, shared: &Shared, ty: Type<'tu>) {
        let ident = &shared.ident;
        let members = self.members(ty, "").unwrap_or_default();
        let same_contents = match &shared.contents {
            Contents::Fields(types) => {
                has_fields(ident, members.iter().map(|it| it.offset).zip(types))
            }
            Contents::Discriminants(values) => {
                quote!(::hetero::__private::has_variants::<#ident>(&[#(#values),*]))
            }
        };
        let bound = self.record(ident, Some(shared.c_name.clone()), ty, &members, &same_contents);
        for declaration in [Some(typedef), ty.get_declaration()].into_iter().flatten() {
            self.bound.insert(declaration.get_canonical_entity(), bound.clone());
        }
    }

    pub fn mirror_record(&mut self, ty: Type<'tu>, hint: &str) -> Result<BoundType, String> {
        let (declaration, ident) = self.name(ty, hint)?;
        let size = ty.get_sizeof().map_err(|_| format!("`{ident}` is declared but not defined"))?;
        let align = ty.get_alignof().unwrap_or(1);
        // Rust cannot tell which field of a union is set, so it sees the bytes.
        let is_union = declaration.get_kind() == EntityKind::UnionDecl;
        let members =
            if is_union { Vec::new() } else { self.members(ty, &ident.unraw().to_string())? };
        if members.first().map_or(!is_union && size > align, |first| first.offset > 0) {
            return Err(format!("`{ident}` has a base class with fields, or virtual functions"));
        }

        let is_packed =
            members.iter().any(|it| it.bound.align > align || it.offset % it.bound.align != 0);
        let (mut fields, mut end) = (Vec::new(), 0_usize);
        for Member { name, offset, size, bound } in &members {
            if end.next_multiple_of(if is_packed { bound.align.min(align) } else { bound.align })
                < *offset
            {
                fields.push((format_ident!("padding_{end}"), end, bytes(offset - end)));
            }
            let name = rust_ident(name, |name| fields.iter().any(|(taken, ..)| taken == name));
            fields.push((name, *offset, bound.rust.clone()));
            end = offset + size;
        }
        if end.next_multiple_of(align) < size {
            let name =
                if is_union { format_ident!("bytes") } else { format_ident!("padding_{end}") };
            fields.push((name, end, bytes(size - end)));
        }

        let literal = Literal::usize_unsuffixed(align);
        let repr = match members.iter().map(|it| it.bound.align).max() {
            _ if is_packed => quote!(packed(#literal)),
            Some(natural) if natural == align => quote!(),
            _ => quote!(align(#literal)),
        };
        let (docs, lints) = (docs(declaration, "A type of the kernels' source."), lints());
        let declared = fields.iter().map(|(name, _, ty)| quote!(pub #name: #ty));
        self.items.extend(quote! {
            #docs #lints
            #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug, ::core::cmp::PartialEq, ::hetero::Datatype)]
            #[repr(C, #repr)]
            pub struct #ident { #(#declared),* }

            #lints
            impl ::core::default::Default for #ident {
                fn default() -> Self {
                    ::hetero::__private::blank()
                }
            }
        });
        let same_fields = has_fields(&ident, fields.iter().map(|(_, offset, ty)| (*offset, ty)));
        Ok(self.remember(declaration, &ident, ty, &members, &same_fields))
    }

    /// A C enum can hold any integer, so its mirror is a number with named constants.
    pub fn mirror_enum(&mut self, ty: Type<'tu>, hint: &str) -> Result<BoundType, String> {
        let (declaration, ident) = self.name(ty, hint)?;
        let integer =
            declaration.get_enum_underlying_type().ok_or(format!("`{ident}` is not defined"))?;
        let (number, lints) = (self.bind(integer, hint)?.rust, lints());
        let constants = declaration.get_children().into_iter().filter_map(|constant| {
            let (name, (value, _)) =
                (rust_ident(&constant.get_name()?, |_| false), constant.get_enum_constant_value()?);
            let docs = docs(constant, "A constant of the kernels' source.");
            Some(quote!(#docs pub const #name: Self = Self(#value as #number);))
        });
        let docs = docs(declaration, "An enum of the kernels' source.");
        self.items.extend(quote! {
            #docs #lints
            #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug, ::core::default::Default)]
            #[derive(::core::cmp::PartialEq, ::core::cmp::Eq, ::core::hash::Hash, ::hetero::Datatype)]
            #[repr(transparent)]
            pub struct #ident(pub #number);

            #lints
            impl #ident { #(#constants)* }
        });
        Ok(self.remember(declaration, &ident, ty, &[], &quote!(true)))
    }

    fn name(&mut self, ty: Type<'tu>, hint: &str) -> Result<(Entity<'tu>, Ident), String> {
        let declaration = ty.get_declaration().ok_or("its type has no declaration")?;
        let typedef = self.typedefs.get(&declaration.get_canonical_entity()).cloned();
        let tag = declaration.get_name().filter(|tag| is_identifier(tag));
        let name = match (self.language, declaration.get_template()) {
            (Language::OpenCl, _) => typedef.or(tag),
            (Language::Cuda, None) => tag.or(typedef),
            // `Pair<float, 3>` is `Pair_float_3`.
            (Language::Cuda, Some(_)) => declaration.get_display_name().map(|name| {
                let words = name.split(|c: char| !c.is_alphanumeric() && c != '_');
                Vec::from_iter(words.filter(|it| !it.is_empty())).join("_")
            }),
        };
        let is_taken = |name: &str| {
            ["Kernels", "load"].contains(&name) || self.idents.iter().any(|it| it.unraw() == name)
        };
        let ident = rust_ident(name.as_deref().unwrap_or(hint), is_taken);
        self.idents.push(ident.clone());
        Ok((declaration, ident))
    }

    fn members(&mut self, ty: Type<'tu>, parent: &str) -> Result<Vec<Member>, String> {
        let mut member = |field: Entity<'tu>| {
            let name = field.get_name().filter(|name| is_identifier(name)).unwrap_or_default();
            let within = |problem: &str| format!("in the field `{name}` of `{parent}`, {problem}");
            if field.is_bit_field() {
                return Err(within("Rust has no bit-fields"));
            }
            let ty = field.get_type().ok_or_else(|| within("the type is not known"))?;
            let bound =
                self.bind(ty, &format!("{parent}_{name}")).map_err(|problem| within(&problem))?;
            let (offset, size) =
                (field.get_offset_of_field().unwrap_or(0) / 8, ty.get_sizeof().unwrap_or(0));
            Ok(Member { name, offset, size, bound })
        };
        ty.get_fields().unwrap_or_default().into_iter().map(&mut member).collect()
    }

    fn remember(
        &mut self,
        declaration: Entity<'tu>,
        ident: &Ident,
        ty: Type,
        members: &[Member],
        same: &TokenStream,
    ) -> BoundType {
        let typedef = self.typedefs.get(&declaration.get_canonical_entity()).cloned();
        let tagged =
            declaration.get_name().filter(|tag| is_identifier(tag)).map(|_| unqualified(ty));
        let bound = self.record(ident, typedef.or(tagged), ty, members, same);
        self.bound.insert(declaration.get_canonical_entity(), bound.clone());
        bound
    }

    /// Has rustc check the Rust type now, and writes the check for the device's compiler.
    fn record(
        &mut self,
        ident: &Ident,
        c: Option<String>,
        ty: Type,
        members: &[Member],
        same_contents: &TokenStream,
    ) -> BoundType {
        let (size, align) = (ty.get_sizeof().unwrap_or(0), ty.get_alignof().unwrap_or(1));
        let message = format!(
            "`{ident}` is laid out differently in Rust and in the kernels: check that the names of its fields' types \
             mean here what they mean where it is defined"
        );
        let same = quote! {
            ::core::mem::size_of::<#ident>() == #size
                && ::core::mem::align_of::<#ident>() == #align
                && #same_contents
        };
        let assertion = quote_spanned!(ident.span()=> ::core::assert!(#same, #message));
        self.items.extend(quote!(const _: () = #assertion;));
        let code = c.as_ref().map(|c| device_check(c, size, members)).unwrap_or_default();
        self.layout_checks.push(LayoutCheck {
            code,
            parts: members.iter().filter_map(|it| it.bound.record).collect(),
        });
        BoundType {
            rust: quote!(#ident),
            c,
            lengths: String::new(),
            align,
            record: Some(self.layout_checks.len() - 1),
        }
    }
}

/// Clang names a type without a tag after its place in the source.
fn is_identifier(name: &str) -> bool {
    !name.is_empty() && !name.contains([' ', '('])
}

fn bytes(len: usize) -> TokenStream {
    quote!([::core::primitive::u8; #len])
}

fn has_fields<'a>(
    ident: &Ident,
    fields: impl Iterator<Item = (usize, &'a TokenStream)>,
) -> TokenStream {
    let fields = fields.map(|(offset, ty)| quote!((#offset, <#ty as ::hetero::Datatype>::LAYOUT)));
    quote!(::hetero::__private::has_fields::<#ident>(&[#(#fields),*]))
}

fn device_check(c: &str, size: usize, members: &[Member]) -> String {
    let mut condition = format!("(sizeof({c}) == {size})");
    for Member { name, offset, bound, .. } in members.iter().filter(|it| !it.name.is_empty()) {
        let _ = write!(condition, " & (__builtin_offsetof({c}, {name}) == {offset})");
        if let Some(field_type) = &bound.c {
            let (found, lengths) = (format!("__typeof__((({c} *)0)->{name})"), &bound.lengths);
            let _ = write!(
                condition,
                " & __builtin_types_compatible_p({found}, {field_type}{lengths})"
            );
        }
    }
    let name = format!("layout_of_{}", c.replace(' ', "_"));
    format!(
        "#ifndef hetero_has_{name}\n#define hetero_has_{name}\ntypedef char hetero_{name}[({condition}) ? 1 : -1];\n#endif\n"
    )
}
