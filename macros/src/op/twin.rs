//! The twin of a `#[device_fn]`: the same code as an op, which takes and returns only values.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{
    Block, Error, Expr, FnArg, GenericArgument, Generics, ImplItem, ItemFn, ItemImpl, Pat,
    PathArguments, PathSegment, ReturnType, Signature, Type, TypeParamBound, WherePredicate,
    parse_quote,
};

use super::check::{self, RECEIVER, part};
use super::{cfg, model};
use crate::errors::Errors;

pub struct Twin {
    pub op: model::Function,
    pub arguments: Vec<Type>,
    /// Which of them the plain function takes by reference.
    pub references: Vec<usize>,
    /// For `&mut self`, a pair of the new `Self` and the result.
    pub returned: Type,
    pub changes_receiver: bool,
    /// Those of the function and of its `impl`, with the bounds that an op needs.
    pub generics: Generics,
    /// Plain Rust has no operators or methods for a generic `Number`, so the function calls its twin.
    pub replaces_body: bool,
    /// The name of the operator that it is, and the type on its right.
    pub operator: Option<(String, Type)>,
}

pub fn of_function(function: &ItemFn) -> syn::Result<Twin> {
    if let Some(receiver) = function.sig.receiver() {
        return Err(Error::new_spanned(receiver, "put `#[device_fn]` on this method's `impl`"));
    }
    Twin::new(&function.sig, &function.block, &Generics::default(), None)
}

/// One for each function of the block.
pub fn of_methods(block: &ItemImpl) -> syn::Result<Vec<Twin>> {
    let implemented = block.trait_.as_ref().and_then(|(_, path, _)| path.segments.last());
    let name = implemented.map(|it| it.ident.to_string()).unwrap_or_default();
    if COMPARISONS.contains(&name.as_str()) {
        let message = "an op compares field by field: implement `hetero::ops::Comparable` instead";
        return Err(Error::new_spanned(implemented, message));
    }
    let (mut twins, mut errors, mut block) = (Vec::new(), Errors::default(), block.clone());
    AssociatedTypes(block.items.clone()).visit_item_impl_mut(&mut block);
    for item in &block.items {
        let ImplItem::Fn(function) = item else { continue };
        let name = &function.sig.ident;
        if function.sig.receiver().is_some() && RESERVED.iter().any(|it| name == it) {
            errors.add(
                name,
                format!("in an op, `{name}` has a meaning of its own: rename this method"),
            );
        }
        let operator = implemented.and_then(|it| operator(it, &block.self_ty));
        match Twin::new(&function.sig, &function.block, &block.generics, operator) {
            Ok(twin) => twins.push(twin),
            Err(error) => errors.push(error),
        }
    }
    errors.finish().map(|()| twins)
}

const COMPARISONS: [&str; 4] = ["PartialEq", "Eq", "PartialOrd", "Ord"];
const RESERVED: [&str; 5] = ["len", "is_empty", "call", "into", "total_cmp"];

/// The name of the method of a trait of `std::ops` for `left`, and the type on its right.
fn operator(name: &PathSegment, left: &Type) -> Option<(String, Type)> {
    const BINARY: [&str; 10] =
        ["Add", "Sub", "Mul", "Div", "Rem", "BitAnd", "BitOr", "BitXor", "Shl", "Shr"];
    let text = name.ident.to_string();
    let method = text.replace("Assign", "_assign").to_lowercase();
    if text == "Neg" || text == "Not" {
        return Some((method, parse_quote!(())));
    }
    let right = generic_arguments(name).find_map(|argument| match argument {
        GenericArgument::Type(right) => Some(right),
        _ => None,
    });
    BINARY
        .contains(&text.trim_end_matches("Assign"))
        .then(|| (method, right.unwrap_or(left).clone()))
}

fn generic_arguments(segment: &PathSegment) -> impl Iterator<Item = &GenericArgument> {
    let list = match &segment.arguments {
        PathArguments::AngleBracketed(list) => Some(&list.args),
        _ => None,
    };
    list.into_iter().flatten()
}

impl Twin {
    fn new(
        signature: &Signature,
        body: &Block,
        outer: &Generics,
        operator: Option<(String, Type)>,
    ) -> syn::Result<Self> {
        if signature.asyncness.is_some() || signature.unsafety.is_some() {
            let message = "a device function cannot be `async` or `unsafe`";
            return Err(Error::new_spanned(signature, message));
        }
        cfg::refuse_cfg_attr(quote!(#signature #body))?;
        let (mut patterns, mut arguments, mut references) = (Vec::new(), Vec::new(), Vec::new());
        let mut changed = None;
        for (at, input) in signature.inputs.iter().enumerate() {
            let (mut pattern, mut ty): (Pat, _) = match input {
                FnArg::Typed(typed) => ((*typed.pat).clone(), &*typed.ty),
                FnArg::Receiver(it) => {
                    let (name, mutability) =
                        (Ident::new(RECEIVER, it.self_token.span), it.mutability);
                    (parse_quote!(#mutability #name), &*it.ty)
                }
            };
            if let Type::Reference(reference) = ty {
                match (input, reference.mutability) {
                    (FnArg::Receiver(it), Some(_)) => {
                        let name = changed.insert(Ident::new(RECEIVER, it.self_token.span));
                        pattern = parse_quote!(mut #name);
                    }
                    (_, None) if operator.is_none() => {}
                    _ => {
                        return Err(Error::new_spanned(
                            ty,
                            "take this by value, and return what changes",
                        ));
                    }
                }
                references.push(at);
                ty = &reference.elem;
            }
            if let Pat::Reference(inner) = pattern {
                pattern = *inner.pat;
            }
            patterns.push(pattern);
            arguments.push(ty.clone());
        }
        if operator.is_some() && arguments.len() == 1 {
            patterns.push(parse_quote!(_));
            arguments.push(parse_quote!(()));
        }

        let mut returned = match &signature.output {
            ReturnType::Type(_, ty) => (**ty).clone(),
            ReturnType::Default => parse_quote!(()),
        };
        let mut body: Expr = syn::parse2(rename_receiver(body.to_token_stream()))?;
        if let Some(receiver) = &changed {
            // An operator that assigns gives only the new value.
            let mut returns = Returns { receiver, output: &returned, is_pair: operator.is_none() };
            returns.visit_expr_mut(&mut body);
            body = returns.with_receiver(&body);
            returned = if operator.is_none() {
                parse_quote!((Self, #returned))
            } else {
                parse_quote!(Self)
            };
        }
        let closure = syn::parse2(quote!(|#(#patterns: #arguments),*| -> #returned #body))?;
        let (mut op, changes_receiver) =
            (check::closure(&closure, &references)?, changed.is_some());
        // A twin is made for each call, so even what it captures is looked up anew.
        let places = op.captures.iter().map(|it| &it.1).chain(op.tables.iter().map(|it| &it.1));
        op.is_impure |= { places }.any(|it| !matches!(check::bare(it), Expr::Path(_)));
        let (generics, replaces_body) = for_ops(outer, &signature.generics);
        Ok(Self {
            op,
            arguments,
            references,
            returned,
            changes_receiver,
            generics,
            replaces_body,
            operator,
        })
    }
}

/// Joins the generics, and adds the op's counterpart of each bound. It also tells whether one is of
/// `hetero::ops`.
fn for_ops(outer: &Generics, own: &Generics) -> (Generics, bool) {
    let mut all = Generics::default();
    for generics in [outer, own] {
        all.params.extend(generics.params.iter().cloned());
        let written = generics.where_clause.iter().flat_map(|it| &it.predicates);
        all.make_where_clause().predicates.extend(written.cloned());
    }
    let mut bounds: Vec<(Type, TypeParamBound)> = Vec::new();
    let mut added: Vec<WherePredicate> = Vec::new();
    for syn::TypeParam { ident, bounds: written, .. } in all.type_params_mut() {
        // Clippy blames the user for bounds in two places.
        let written = std::mem::take(written);
        bounds.extend(written.iter().map(|it| (parse_quote!(#ident), it.clone())));
        added.push(parse_quote!(#ident: ::hetero::Datatype + #written));
    }
    for predicate in &all.make_where_clause().predicates {
        if let WherePredicate::Type(it) = predicate {
            bounds.extend(it.bounds.iter().map(|bound| (it.bounded_ty.clone(), bound.clone())));
        }
    }
    let mut has_numbers = false;
    for (ty, bound) in &bounds {
        let TypeParamBound::Trait(bound) = bound else { continue };
        let Some(name) = bound.path.segments.last() else { continue };
        has_numbers |= ["Number", "Integer", "Float"].iter().any(|it| name.ident == it);
        if COMPARISONS.iter().any(|it| name.ident == it) {
            added.push(parse_quote!(#ty: ::hetero::ops::Comparable));
        }
        if let Some((sign, right)) = operator(name, ty) {
            let result = generic_arguments(name).find_map(|argument| match argument {
                GenericArgument::AssocType(output) => Some(&output.ty),
                _ => None,
            });
            let (sign, result) = (format_ident!("{sign}"), result.unwrap_or(ty));
            let sign = quote!(::hetero::__private::op::signs::#sign);
            added.push(parse_quote!(#ty: ::hetero::__private::op::Operator<#sign, #right, Result = #result>));
        }
    }
    all.make_where_clause().predicates.extend(added);
    (all, has_numbers)
}

/// Goes by tokens, so that it reaches into `assert!`.
fn rename_receiver(code: TokenStream) -> TokenStream {
    let mut tokens = code.into_iter().peekable();
    let renamed = std::iter::from_fn(|| {
        let token = tokens.next()?;
        let starts_path =
            matches!(tokens.peek(), Some(TokenTree::Punct(it)) if it.as_char() == ':');
        Some(match token {
            TokenTree::Ident(it) if it == "self" && !starts_path => {
                Ident::new(RECEIVER, it.span()).into()
            }
            TokenTree::Group(group) => {
                let mut inner = Group::new(group.delimiter(), rename_receiver(group.stream()));
                inner.set_span(group.span());
                TokenTree::Group(inner)
            }
            other => other,
        })
    });
    renamed.collect()
}

/// Makes each `return` give the new receiver.
struct Returns<'a> {
    receiver: &'a Ident,
    output: &'a Type,
    is_pair: bool,
}

impl Returns<'_> {
    fn with_receiver(&self, value: &impl ToTokens) -> Expr {
        let (Self { receiver, output, .. }, result) = (self, part(0));
        let returned =
            if self.is_pair { quote!((*#receiver, #result)) } else { quote!(*#receiver) };
        parse_quote!({ let #result: #output = #value; #returned })
    }
}

impl VisitMut for Returns<'_> {
    fn visit_expr_return_mut(&mut self, it: &mut syn::ExprReturn) {
        visit_mut::visit_expr_return_mut(self, it);
        let value = it.expr.as_ref().map_or(quote!(()), ToTokens::to_token_stream);
        it.expr = Some(Box::new(self.with_receiver(&value)));
    }
}

/// Spells out `Self::Output` and its like, which the twin's trait lacks.
struct AssociatedTypes(Vec<ImplItem>);

impl VisitMut for AssociatedTypes {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        visit_mut::visit_type_mut(self, ty);
        for item in &self.0 {
            if let ImplItem::Type(syn::ImplItemType { ident, ty: meaning, .. }) = item
                && *ty == parse_quote!(Self::#ident)
            {
                *ty = meaning.clone();
            }
        }
    }
}
