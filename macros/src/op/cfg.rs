//! `#[cfg]` inside an op. A macro cannot tell whether one holds, so it calls itself under both
//! conditions, and rustc expands only one of the calls.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{Parse, ParseStream, Parser};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Error, Meta};

/// The code where a condition holds, and where it does not.
pub struct Split {
    pub condition: TokenStream,
    pub with: TokenStream,
    pub without: TokenStream,
}

/// Splits the code at its first condition, if it has one. `visit` walks its tree.
pub fn split<T: Parse + ToTokens>(
    code: &TokenStream,
    visit: fn(&mut Remover, &mut T),
) -> syn::Result<Option<Split>> {
    let mut first = None;
    let with = without_attributes(code.clone(), &mut |condition| {
        first.get_or_insert_with(|| condition.clone()).to_string() == condition.to_string()
    });
    let Some(condition) = first else { return Ok(None) };
    let (mut tree, mut remover) = (syn::parse2(code.clone())?, Remover(condition.to_string()));
    visit(&mut remover, &mut tree);

    let mut is_left = false;
    let without = without_attributes(tree.into_token_stream(), &mut |other| {
        is_left |= other.to_string() == remover.0;
        false
    });
    if is_left {
        let places = "a statement, an arm, a struct's field or a method";
        return Err(Error::new_spanned(
            condition,
            format!("in an op, `#[cfg]` must be on {places}"),
        ));
    }
    Ok(Some(Split { condition, with, without }))
}

/// `cfg_attr` could hide a `cfg`.
pub fn refuse_cfg_attr(code: TokenStream) -> syn::Result<()> {
    let mut tokens = code.into_iter().peekable();
    while let Some(token) = tokens.next() {
        match (&token, tokens.peek()) {
            (TokenTree::Punct(mark), Some(TokenTree::Group(group)))
                if mark.as_char() == '#' && arguments_of("cfg_attr", group).is_some() =>
            {
                return Err(Error::new_spanned(group, "`#[cfg_attr]` must be outside of an op"));
            }
            (TokenTree::Group(group), _) => refuse_cfg_attr(group.stream())?,
            _ => {}
        }
    }
    Ok(())
}

fn arguments_of(name: &str, brackets: &Group) -> Option<TokenStream> {
    arguments(name, &syn::parse2(brackets.stream()).ok()?)
}

fn arguments(name: &str, meta: &Meta) -> Option<TokenStream> {
    let list = meta.require_list().ok()?;
    (syn::ext::IdentExt::unraw(list.path.get_ident()?) == name).then(|| list.tokens.clone())
}

/// The code without each `#[cfg]` whose condition is `chosen`.
fn without_attributes(
    code: TokenStream,
    chosen: &mut dyn FnMut(&TokenStream) -> bool,
) -> TokenStream {
    let mut kept: Vec<TokenTree> = Vec::new();
    for token in code {
        let TokenTree::Group(group) = token else {
            kept.push(token);
            continue;
        };
        let is = |back: usize, mark| matches!(kept.iter().nth_back(back), Some(TokenTree::Punct(it)) if it.as_char() == mark);
        let marks = if is(0, '!') && is(1, '#') { 2 } else { usize::from(is(0, '#')) };
        if marks > 0 && arguments_of("cfg", &group).is_some_and(|it| chosen(&it)) {
            kept.truncate(kept.len() - marks);
        } else {
            let mut inner =
                Group::new(group.delimiter(), without_attributes(group.stream(), chosen));
            inner.set_span(group.span());
            kept.push(inner.into());
        }
    }
    kept.into_iter().collect()
}

/// Removes what has the condition of this text.
pub struct Remover(String);

impl Remover {
    fn keeps(&self, node: &impl ToTokens) -> bool {
        let leading = |input: ParseStream| {
            let attributes = Attribute::parse_outer(input)?;
            input.parse::<TokenStream>().map(|_| attributes)
        };
        let attributes = leading.parse2(node.to_token_stream()).unwrap_or_default();
        attributes
            .iter()
            .filter_map(|it| arguments("cfg", &it.meta))
            .all(|it| it.to_string() != self.0)
    }
}

impl VisitMut for Remover {
    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        block.stmts.retain(|it| self.keeps(it));
        visit_mut::visit_block_mut(self, block);
    }

    fn visit_expr_match_mut(&mut self, matching: &mut syn::ExprMatch) {
        matching.arms.retain(|it| self.keeps(it));
        visit_mut::visit_expr_match_mut(self, matching);
    }

    fn visit_expr_struct_mut(&mut self, literal: &mut syn::ExprStruct) {
        let fields = std::mem::take(&mut literal.fields).into_pairs();
        literal.fields = fields.filter(|it| self.keeps(it.value())).collect();
        visit_mut::visit_expr_struct_mut(self, literal);
    }

    fn visit_item_impl_mut(&mut self, block: &mut syn::ItemImpl) {
        block.items.retain(|it| self.keeps(it));
        visit_mut::visit_item_impl_mut(self, block);
    }
}
