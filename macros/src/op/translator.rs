//! The state of a translation, and the closure that it ends in.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Expr, Pat, Path, ReturnType, Type};

use super::control::Loop;
use super::patterns::Variable;
use crate::errors::Errors;

/// Host code that rustc blames on the user's `tokens`, and that lints know to be generated.
macro_rules! host {
    ($tokens:expr => $($code:tt)*) => {{
        let span = $crate::op::translator::generated_at(&$tokens);
        ::quote::quote_spanned!(span=> $($code)*)
    }};
}

/// Adds a line to the C text.
macro_rules! emit {
    ($translator:expr, $($line:tt)*) => {{
        let line = format!($($line)*);
        $translator.code += &line;
        $translator.code.push('\n');
    }};
}

pub(super) use {emit, host};

pub fn generated_at(tokens: &impl Spanned) -> Span {
    Span::mixed_site().located_at(tokens.span())
}

/// An evaluated expression.
pub struct Value {
    pub host: TokenStream,
    /// A C expression without effects, whose value never changes.
    pub c: String,
    pub slot: Ident,
}

pub struct Function {
    pub op: TokenStream,
    pub helpers: Vec<Path>,
}

#[derive(Default)]
pub struct Translator {
    pub code: String,
    pub variables: Vec<Variable>,
    pub loops: Vec<Loop>,
    pub helpers: Vec<Path>,
    /// Expressions of the runtime's `Hole` type, which `$0`, `$1` and so on stand for.
    holes: Vec<TokenStream>,
    captures: Vec<(TokenStream, Ident)>,
    slots: Vec<Ident>,
    names: usize,
    errors: Errors,
}

impl Translator {
    pub fn function(
        parameters: &[Pat],
        output: &ReturnType,
        mut body: Expr,
    ) -> syn::Result<Function> {
        let mut this = Self::default();
        this.visit_expr_mut(&mut body);
        let result = this.result_slot();
        this.slots.push(result.clone());
        let result_type = this.type_of(&result);

        let (mut names, mut types, mut bindings) = (Vec::new(), Vec::new(), Vec::new());
        let mut signature = String::new();
        for parameter in parameters {
            let (pattern, ty) = match parameter {
                Pat::Type(typed) => (&*typed.pat, this.by_value(&typed.ty)),
                untyped => (untyped, quote!(_)),
            };
            let (slot, c) = (this.slot(), this.name("argument"));
            let name = format_ident!("__{c}", span = Span::mixed_site());
            signature += &format!(", {} {c}", this.type_of(&slot));
            let value = Value { host: host!(parameter => #slot.tie(#name)), c, slot };
            bindings.push(this.bind(pattern, &ty, value));
            names.push(name);
            types.push(ty);
        }
        let output = match output {
            ReturnType::Type(_, ty) => this.by_value(ty),
            ReturnType::Default => quote!(_),
        };
        let host_body = this.flow(&body, Some("result"));
        let host_body = host!(body => ::core::result::Result::Ok(#result.tie(#host_body)));

        let Self { code, holes, captures, slots, helpers, errors, .. } = this;
        errors.finish()?;
        let text = format!(
            "{result_type} $NAME(CONTEXT{signature}) {{\n\
             {result_type} result = ZERO({result_type});\n{code}return result;\n}}"
        );
        let captures = captures.iter().map(|(place, name)| quote!(let #name = #place;));
        let op = host!(Span::call_site() => {
            #(let #slots = ::hetero::__private::op::Slot::new();)*
            #(#captures)*
            #[allow(unreachable_code)]
            let __on_host = ::hetero::__private::op::on_host(
                #[inline(always)]
                move |(#(#names,)*): (#(#types,)*)|
                    -> ::core::result::Result<#output, ::hetero::__private::op::Fault>
                {
                    #(#bindings)*
                    #host_body
                },
            );
            let __on_device = move |__source: &mut ::hetero::__private::op::Source| {
                let __holes = [#(#holes),*];
                __source.function(#text, &__holes)
            };
            unsafe { ::hetero::__private::op::op(__on_host, __on_device) }
        });
        Ok(Function { op, helpers })
    }

    pub fn result_slot(&self) -> Ident {
        Ident::new("__result", Span::mixed_site())
    }

    fn by_value(&mut self, ty: &Type) -> TokenStream {
        if let Type::Reference(_) = ty {
            self.refuse(ty, "an op takes and returns values, not references: remove the `&`");
        }
        ty.to_token_stream()
    }

    /// Reports what cannot be translated, and stands in for it so that further errors are found.
    pub fn refuse(&mut self, tokens: impl ToTokens, message: impl std::fmt::Display) -> Value {
        self.errors.add(tokens, message);
        Value { host: TokenStream::new(), c: String::new(), slot: self.slot() }
    }

    /// A name that nothing else in the function has.
    pub fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    pub fn host_name(&mut self, stem: &str) -> Ident {
        format_ident!("__{}", self.name(stem), span = Span::mixed_site())
    }

    /// A new type for rustc to infer. Some host code must `tie` a value to it.
    pub fn slot(&mut self) -> Ident {
        let slot = self.host_name("slot");
        self.slots.push(slot.clone());
        slot
    }

    /// The C text that stands for `hole`.
    pub fn hole(&mut self, hole: TokenStream) -> String {
        let text = hole.to_string();
        let index = self.holes.iter().position(|known| known.to_string() == text);
        let index = index.unwrap_or_else(|| {
            self.holes.push(hole);
            self.holes.len() - 1
        });
        format!("${index}")
    }

    pub fn type_of(&mut self, slot: &Ident) -> String {
        self.hole(quote!(#slot.name()))
    }

    /// The op's own copy of something from outside, taken when the op is made.
    pub fn capture(&mut self, place: &Expr) -> Ident {
        let place = place.to_token_stream();
        let known = self.captures.iter().find(|(known, _)| same_meaning(known, &place));
        known.map(|(_, name)| name.clone()).unwrap_or_else(|| {
            let name = self.host_name("capture");
            self.captures.push((place, name.clone()));
            name
        })
    }

    /// Keeps a new value in a C variable. `c` gives the C expression, from the value's type.
    pub fn temporary(
        &mut self,
        at: &impl Spanned,
        host: TokenStream,
        c: impl FnOnce(&str) -> String,
    ) -> Value {
        let (slot, name) = (self.slot(), self.name("value"));
        let ty = self.type_of(&slot);
        emit!(self, "{ty} {name} = {};", c(&ty));
        Value { host: host!(*at => #slot.tie(#host)), c: name, slot }
    }
}

/// Whether two pieces of code name the same things. Inside a user's macro, one name can be two.
pub fn same_meaning(left: &impl ToTokens, right: &impl ToTokens) -> bool {
    fn scopes(tokens: TokenStream) -> String {
        let scope = |token| match token {
            // Hygiene shows only in a span's debug text.
            TokenTree::Ident(name) => format!("{:?}", Span::call_site().resolved_at(name.span())),
            TokenTree::Group(group) => scopes(group.stream()),
            TokenTree::Punct(_) | TokenTree::Literal(_) => String::new(),
        };
        tokens.into_iter().map(scope).collect()
    }
    let (left, right) = (left.to_token_stream(), right.to_token_stream());
    left.to_string() == right.to_string() && scopes(left) == scopes(right)
}

impl VisitMut for Translator {
    fn visit_attribute_mut(&mut self, attribute: &mut Attribute) {
        if attribute.path().is_ident("cfg") {
            self.refuse(attribute, "`#[cfg]` must be outside of an op");
        }
    }
}
