//! Declares Rust types to the kernels, from their tokens alone.
//!
//! The runtime writes all other C declarations from layouts. None exists yet when clang needs these,
//! so they follow `repr(C)`'s rules, and rustc later confirms what clang made of them.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{DeriveInput, Error, Expr, Ident, Lit, Meta, Type, UnOp};

use super::names::{Scalar, c_name, vector_from_rust};
use crate::datatype::model::{Body, Model};
use crate::kernels::arguments::Language;

/// A Rust type that kernels know under the name that it has in the module.
pub struct Shared {
    pub ident: Ident,
    pub c_name: String,
    pub declaration: String,
    pub contents: Contents,
}

/// What the tokens were taken to mean, for rustc to confirm.
pub enum Contents {
    Fields(Vec<TokenStream>),
    Discriminants(Vec<i128>),
}

/// The types in an order that C accepts: each after its fields' types. Those without data are left out.
pub fn declare(
    language: Language,
    definitions: &[(Ident, DeriveInput)],
) -> syn::Result<Vec<Shared>> {
    let mut declarer = Declarer { language, definitions, done: Vec::new(), open: Vec::new() };
    (0..definitions.len()).try_for_each(|index| declarer.declare(index))?;
    declarer.done.retain(|shared| !shared.declaration.is_empty());
    Ok(declarer.done)
}

struct Declarer<'a> {
    language: Language,
    definitions: &'a [(Ident, DeriveInput)],
    done: Vec<Shared>,
    /// The types whose fields are being declared.
    open: Vec<usize>,
}

/// A field's type: its name in C, its array lengths, and its Rust type.
type FieldType = (String, String, TokenStream);

impl Declarer<'_> {
    fn declare(&mut self, index: usize) -> syn::Result<()> {
        let (ident, input) = &self.definitions[index];
        if self.done.iter().any(|shared| shared.ident == *ident) {
            return Ok(());
        }
        // The definition may be in another crate, so errors point at the `use`.
        let refuse = |problem: String| {
            Error::new(ident.span(), format!("kernels cannot use `{ident}`: {problem}"))
        };
        if !input.generics.params.is_empty() {
            return Err(refuse(
                "C has no generics, so write a struct with the types filled in".into(),
            ));
        }
        let (model, c_name) = (Model::check(input)?, c_name(self.language, &ident.to_string()));
        self.open.push(index);
        let (declaration, contents) = match &model.body {
            Body::Struct(_) if model.repr.get("C").or(model.repr.get("transparent")).is_none() => {
                return Err(refuse("rustc may reorder its fields, so add `#[repr(C)]`".into()));
            }
            Body::Struct(fields) => {
                let (mut members, mut types) = (String::new(), Vec::new());
                for (member, ty) in fields {
                    let name = member.to_token_stream().to_string();
                    let refuse = |problem| refuse(format!("in its field `{name}`, {problem}"));
                    if let Some((c, lengths, rust)) = self.field_type(ty, &refuse)? {
                        members += &format!(
                            " {c} {}{lengths};",
                            super::names::c_name(self.language, &name)
                        );
                        types.push(rust);
                    }
                }
                (structure(&model, &c_name, &members), Contents::Fields(types))
            }
            Body::Enum(variants) => {
                enumeration(self.language, &model, &c_name, variants).map_err(refuse)?
            }
        };
        self.open.pop();
        self.done.push(Shared { ident: ident.clone(), c_name, declaration, contents });
        Ok(())
    }

    /// `None` for a field without data.
    fn field_type(
        &mut self,
        ty: &Type,
        refuse: &dyn Fn(String) -> Error,
    ) -> syn::Result<Option<FieldType>> {
        let name = match ty {
            Type::Group(group) => return self.field_type(&group.elem, refuse),
            Type::Paren(paren) => return self.field_type(&paren.elem, refuse),
            Type::Tuple(tuple) if tuple.elems.is_empty() => return Ok(None),
            Type::Array(array) => {
                let Some(len @ 0..) = integer(&array.len) else {
                    return Err(refuse(format!(
                        "write the length `{}` as a number",
                        array.len.to_token_stream()
                    )));
                };
                let (element, len) =
                    (self.field_type(&array.elem, refuse)?.filter(|_| len > 0), len as usize);
                return Ok(element.map(|(c, lengths, rust)| {
                    (c, format!("[{len}]{lengths}"), quote!([#rust; #len]))
                }));
            }
            Type::Path(path) => path.path.segments.last().map(|last| last.ident.to_string()),
            _ => None,
        };
        let name = name.ok_or_else(|| refuse("C has no tuples, so use a struct".into()))?;
        let candidates = || (0..self.definitions.len()).filter(|index| !self.open.contains(index));
        let by_definition = candidates().find(|&index| self.definitions[index].1.ident == name);
        if let Some(index) =
            candidates().find(|&index| self.definitions[index].0 == name).or(by_definition)
        {
            self.declare(index)?;
            let ident = &self.definitions[index].0;
            let declared =
                self.done.iter().find(|it| it.ident == *ident && !it.declaration.is_empty());
            return Ok(declared.map(|it| (it.c_name.clone(), String::new(), quote!(#ident))));
        }
        let scalar = Scalar::from_rust(&name).map(|scalar| {
            (scalar.name(self.language).to_owned(), String::new(), scalar.rust_type())
        });
        match scalar.or_else(|| vector_from_rust(self.language, &name)) {
            Some(known) => Ok(Some(known)),
            None if name == "PhantomData" => Ok(None),
            None if name.ends_with("128") => Err(refuse("kernels have no 128-bit integers".into())),
            None => Err(refuse(format!(
                "`{name}` is unknown here: add a `use` of it to this module or, if it is an alias, write out its type"
            ))),
        }
    }
}

fn structure(model: &Model, name: &str, members: &str) -> String {
    // C has no empty structs, and drivers that allow them get them wrong.
    if members.is_empty() {
        return String::new();
    }
    let number =
        |meta: &Meta| meta.require_list().map_or("1".into(), |list| list.tokens.to_string());
    let align =
        model.repr.get("align").map(|it| format!("__attribute__((aligned({}))) ", number(it)));
    let declaration =
        format!("typedef struct {}{name} {{{members} }} {name};\n", align.unwrap_or_default());
    match model.repr.get("packed") {
        Some(packed) => {
            format!("#pragma pack(push, {})\n{declaration}#pragma pack(pop)\n", number(packed))
        }
        None => declaration,
    }
}

fn enumeration(
    language: Language,
    model: &Model,
    name: &str,
    variants: &[&syn::Variant],
) -> Result<(String, Contents), String> {
    let tag =
        model.repr.integer().map(Ident::to_string).or(model.repr.get("C").map(|_| "i32".into()));
    let tag = tag
        .and_then(|tag| Scalar::from_rust(&tag))
        .ok_or("give it a size, such as `#[repr(u32)]`")?
        .name(language);
    let (mut declaration, mut values) = (format!("typedef {tag} {name};\n"), Vec::<i128>::new());
    for variant in variants {
        let value = match &variant.discriminant {
            Some((_, value)) => integer(value)
                .ok_or(format!("write the value of `{}` as a number", variant.ident))?,
            None => values.last().map_or(0, |last| last + 1),
        };
        let variant = syn::ext::IdentExt::unraw(&variant.ident);
        declaration += &format!("#define {name}_{variant} (({name}){:#x}UL)\n", value as u64);
        values.push(value);
    }
    Ok((declaration, Contents::Discriminants(values)))
}

fn integer(expression: &Expr) -> Option<i128> {
    match expression {
        Expr::Group(group) => integer(&group.expr),
        Expr::Paren(paren) => integer(&paren.expr),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
            integer(&unary.expr).map(|it| -it)
        }
        Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. }) => {
            number.base10_parse::<u64>().ok().map(i128::from)
        }
        _ => None,
    }
}
