//! Macros and shorthands, which become the plainer syntax that they stand for.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{
    BinOp, Expr, ExprAssign, ExprBinary, ExprMethodCall, ExprRange, Lit, Macro, Pat, RangeLimits,
    Token,
};

use super::{Checker, bare};
use crate::op::model::{self, Block};

/// What `self` is called in the twin of a method.
pub const RECEIVER: &str = "__hetero_self";
const PART: &str = "__hetero_part";

/// A variable that the user's code does not name.
pub fn part(number: usize) -> Ident {
    format_ident!("{PART}{number}")
}

pub fn is_own(name: &str) -> bool {
    name == RECEIVER || name.starts_with(PART)
}

/// The name of a macro that may be the standard library's.
fn standard_name(call: &Macro) -> Option<String> {
    match Vec::from_iter(call.path.segments.iter().map(|it| &it.ident))[..] {
        [name] => Some(name.to_string()),
        [library, name] if library == "std" || library == "core" => Some(name.to_string()),
        _ => None,
    }
}

impl Checker {
    /// What `matches!`, `cfg!` or `contains` stands for.
    pub(super) fn desugar(&mut self, expr: &Expr) -> Option<Expr> {
        let plain = match expr {
            Expr::Macro(it) if standard_name(&it.mac)? == "matches" => {
                it.mac.parse_body_with(matches)
            }
            Expr::Macro(it) if standard_name(&it.mac)? == "cfg" => {
                syn::parse2(quote!(const { #it }))
            }
            Expr::MethodCall(call) => syn::parse2(tested_range(call).map(contains)?),
            _ => return None,
        };
        Some(plain.unwrap_or_else(|error| {
            self.errors.push(error);
            syn::parse_quote!(false)
        }))
    }

    /// `assert!`, `panic!` and their kin.
    pub(super) fn assertion(&mut self, call: &Macro) -> Option<model::Expr> {
        let (name, span) = (standard_name(call)?, call.path.span());
        let tested = match name.trim_start_matches("debug_") {
            "assert" => 1,
            "assert_eq" | "assert_ne" => 2,
            "panic" | "unreachable" | "unimplemented" | "todo" => 0,
            _ => return None,
        };
        let block = |tail: Option<model::Expr>| Block {
            statements: Vec::new(),
            tail: tail.map(Box::new),
            span,
        };
        let arguments = match call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)
        {
            // An op does what a release build would.
            Ok(_) if name.starts_with("debug_") => return Some(model::Expr::Block(block(None))),
            Ok(arguments) if arguments.len() >= tested => Vec::from_iter(arguments),
            _ => {
                return Some(model::Expr::Value(
                    self.refuse(call, "expected this macro's arguments"),
                ));
            }
        };
        let condition = match &arguments[..tested] {
            [left, right] => {
                let [left, right] = [left, right].map(|it| Box::new(it.clone()));
                let is_equal = name == "assert_eq";
                let op = if is_equal {
                    BinOp::Eq(Token![==](span))
                } else {
                    BinOp::Ne(Token![!=](span))
                };
                Some(ExprBinary { attrs: Vec::new(), left, op, right }.into())
            }
            other => other.first().cloned(),
        };
        // A device formats nothing, so a message keeps its braces.
        let message = match arguments.get(tested).map(bare) {
            Some(Expr::Lit(it)) if let Lit::Str(text) = &it.lit => text.value(),
            _ if tested == 0 => format!("an op reached `{name}!()`"),
            _ => format!("`{name}!({})` failed", call.tokens).replace(RECEIVER, "self"),
        };
        let panic = model::Expr::Panic { message, span };
        let Some(condition) = condition else { return Some(panic) };
        let branches = vec![(self.value(&condition), block(None))];
        Some(model::Expr::If { branches, otherwise: Some(block(Some(panic))) })
    }
}

fn matches(input: ParseStream) -> syn::Result<Expr> {
    let (value, _): (Expr, Token![,]) = (input.parse()?, input.parse()?);
    let pattern = Pat::parse_multi_with_leading_vert(input)?;
    let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse::<Expr>()).transpose()?;
    let (_, guard) = (input.parse::<Option<Token![,]>>()?, guard.iter());
    syn::parse2(quote!(match (#value) { #pattern #(if #guard)* => true, _ => false }))
}

/// Takes `(a..b).contains(&x)` apart, into the range and `x`.
pub fn tested_range(call: &ExprMethodCall) -> Option<(&ExprRange, &Expr)> {
    match (bare(&call.receiver), call.args.first().map(bare)) {
        (Expr::Range(range), Some(Expr::Reference(value)))
            if call.method == "contains" && call.args.len() == 1 =>
        {
            Some((range, &value.expr))
        }
        _ => None,
    }
}

fn contains((range, value): (&ExprRange, &Expr)) -> TokenStream {
    let below = if let RangeLimits::Closed(_) = range.limits { quote!(<=) } else { quote!(<) };
    let bounds = [(&range.start, quote!(>=)), (&range.end, below)];
    let (bounds, tests): (Vec<_>, Vec<_>) =
        bounds.into_iter().filter_map(|(bound, test)| Some((bound.as_ref()?, test))).unzip();
    let (it, names) = (part(0), Vec::from_iter((1..=bounds.len()).map(part)));
    quote!({
        let (#(#names,)* #it,) = (#(#bounds,)* #value,);
        true #(&& #it #tests #names)*
    })
}

/// Makes `(a, b) = pair` a `let` and plain assignments.
pub fn destructure(assignment: &ExprAssign) -> Option<Expr> {
    let mut places = Vec::new();
    let pattern = assignee(&assignment.left, &mut places);
    if places.first().is_some_and(|&only| std::ptr::eq(only, bare(&assignment.left))) {
        return None;
    }
    let (names, value) = ((0..places.len()).map(part), &assignment.right);
    let span = Span::call_site().located_at(assignment.eq_token.span);
    syn::parse2(quote_spanned!(span=> { let #pattern = #value; #(#places = #names;)* })).ok()
}

/// The pattern that binds a variable for each of the `places`, which it adds.
fn assignee<'a>(target: &'a Expr, places: &mut Vec<&'a Expr>) -> TokenStream {
    let mut each = |parts: &'a Punctuated<Expr, Token![,]>| {
        let parts = parts.iter().map(|it| assignee(it, places));
        quote!(#(#parts,)*)
    };
    match bare(target) {
        Expr::Infer(_) | Expr::Range(ExprRange { start: None, end: None, .. }) => {
            target.to_token_stream()
        }
        Expr::Tuple(it) => {
            let parts = each(&it.elems);
            quote!((#parts))
        }
        Expr::Array(it) => {
            let parts = each(&it.elems);
            quote!([#parts])
        }
        Expr::Call(it) => {
            let (path, parts) = (&it.func, each(&it.args));
            quote!(#path(#parts))
        }
        Expr::Struct(it) => {
            let (path, rest, names) =
                (&it.path, it.dot2_token, it.fields.iter().map(|it| &it.member));
            let parts = it.fields.iter().map(|it| assignee(&it.expr, places));
            quote!(#path { #(#names: #parts,)* #rest })
        }
        place => {
            places.push(place);
            part(places.len() - 1).into_token_stream()
        }
    }
}
