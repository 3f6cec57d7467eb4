//! A struct or enum that has been checked to be plain data, as far as its tokens show.

use quote::ToTokens;
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Attribute, Data, DeriveInput, Fields, Ident, Member, Meta, Path, Token, Type};

use crate::errors::Errors;

pub const INTEGERS: [&str; 12] =
    ["i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize"];

pub struct Model<'a> {
    pub input: &'a DeriveInput,
    pub repr: Repr,
    pub body: Body<'a>,
}

pub enum Body<'a> {
    Struct(Vec<(Member, &'a Type)>),
    Enum(Vec<&'a syn::Variant>),
}

/// rustc reads `r#repr` as `repr`.
pub fn is_named(path: &Path, word: &str) -> bool {
    path.get_ident().is_some_and(|name| name.unraw() == word)
}

/// The words inside all of an item's `#[repr(...)]` attributes.
pub struct Repr(Vec<Meta>);

impl Repr {
    pub fn of(attributes: &[Attribute]) -> Self {
        // A malformed `repr` is rustc's to report.
        let parse = |attribute: &Attribute| {
            attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated).ok()
        };
        let reprs = attributes.iter().filter(|attribute| is_named(attribute.path(), "repr"));
        Self(reprs.filter_map(parse).flatten().collect())
    }

    pub fn get(&self, word: &str) -> Option<&Meta> {
        self.0.iter().find(|meta| is_named(meta.path(), word))
    }

    pub fn integer(&self) -> Option<&Ident> {
        INTEGERS.iter().find_map(|name| self.get(name)?.path().get_ident())
    }

    /// Whether the item has chosen its field order or its tag.
    pub fn is_chosen(&self) -> bool {
        self.integer().is_some()
            || ["C", "Rust", "transparent"].iter().any(|word| self.get(word).is_some())
    }
}

impl<'a> Model<'a> {
    pub fn check(input: &'a DeriveInput) -> syn::Result<Self> {
        let mut errors = Errors::default();
        let repr = Repr::of(&input.attrs);
        let body = match &input.data {
            Data::Struct(data) => {
                data.fields.iter().for_each(|field| check_type(&field.ty, &mut errors));
                let types = data.fields.iter().map(|field| &field.ty);
                Body::Struct(data.fields.members().zip(types).collect())
            }
            Data::Enum(data) => {
                check_enum(input, data, &repr, &mut errors);
                Body::Enum(data.variants.iter().collect())
            }
            Data::Union(data) => {
                return Err(syn::Error::new_spanned(
                    data.union_token,
                    "a union cannot be a datatype, since nothing says which field is set: \
                     use a struct with a field-less enum that says so",
                ));
            }
        };
        errors.finish().map(|()| Self { input, repr, body })
    }
}

fn check_enum(input: &DeriveInput, data: &syn::DataEnum, repr: &Repr, errors: &mut Errors) {
    if data.variants.is_empty() {
        errors.add(&input.ident, "an enum with no variants has no value to send: add one");
    }
    if let (Some(align), None) = (repr.get("align"), repr.integer()) {
        errors.add(align, "an aligned enum must name its integer type: add `#[repr(u32)]`");
    }
    for variant in data.variants.iter().filter(|variant| !matches!(variant.fields, Fields::Unit)) {
        errors.add(
            &variant.fields,
            "an enum that carries data cannot be a datatype: \
             use a struct of a field-less enum and the data",
        );
    }
}

/// Refuses what is plainly an address. rustc finds the rest, through the trait's bounds.
fn check_type(ty: &Type, errors: &mut Errors) {
    let mut refuse = |what: &str, remedy: &str| {
        let message = format!("{what} holds an address, which means nothing on another rank");
        errors.add(ty.to_token_stream(), format!("{message} or device: {remedy}"));
    };
    match ty {
        Type::Reference(_) => refuse("a reference", "store the value itself"),
        Type::Ptr(_) | Type::BareFn(_) => refuse("a pointer", "store an index"),
        Type::Array(array) => check_type(&array.elem, errors),
        Type::Group(group) => check_type(&group.elem, errors),
        Type::Paren(paren) => check_type(&paren.elem, errors),
        Type::Tuple(tuple) if tuple.elems.len() > 12 => {
            errors.add(tuple, "a tuple may have up to 12 fields: use a struct, or nest tuples");
        }
        Type::Tuple(tuple) => tuple.elems.iter().for_each(|ty| check_type(ty, errors)),
        _ => {}
    }
}
