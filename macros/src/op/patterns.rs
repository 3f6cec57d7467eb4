//! Patterns, and the variables that they bind.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{Arm, ExprMatch, ExprPath, Local, Pat, PatIdent, Path, RangeLimits};

use super::places::{Place, is_capitalised, member};
use super::translator::{Translator, Value, emit, generated_at, host};

/// A variable of the op.
///
/// Macros cannot compare hygiene, so names are resolved by their text. To make sure that rustc
/// agrees, the value goes by a generated name, and the user's name holds a mark that each use checks.
pub struct Variable {
    name: Ident,
    mark: usize,
    c: String,
    pub slot: Ident,
}

impl Variable {
    pub fn place(&self, used: &ExprPath) -> Place {
        let (mark, name) = (self.mark, generated(&self.name, used));
        let setup = host!(used => let ::hetero::__private::op::Variable::<#mark> = #used;);
        Place { setup, host: name.into_token_stream(), c: self.c.clone() }
    }
}

fn generated(name: &Ident, at: &impl ToTokens) -> Ident {
    let mut name = name.clone();
    name.set_span(generated_at(at));
    name
}

/// What matching a pattern takes.
#[derive(Default)]
struct Match {
    /// Whether names with a capital are constants, as they are in `match`.
    may_fail: bool,
    /// C conditions, which all hold if the pattern matches.
    tests: Vec<String>,
    /// C statements that declare its variables.
    declarations: String,
    /// Host statements to run once it has matched.
    after: TokenStream,
}

impl Translator {
    pub fn variable(&self, path: &Path) -> Option<&Variable> {
        let name = path.get_ident()?;
        self.variables.iter().rfind(|variable| variable.name == *name)
    }

    pub fn local(&mut self, local: &Local) -> TokenStream {
        let (pattern, ty) = match &local.pat {
            Pat::Type(typed) => (&*typed.pat, typed.ty.to_token_stream()),
            untyped => (untyped, quote!(_)),
        };
        match (&local.init, pattern) {
            (Some(init), _) if init.diverge.is_none() => {
                let value = self.value(&init.expr);
                self.bind(pattern, &ty, value)
            }
            (None, Pat::Ident(name)) => {
                let mut matched = Match::default();
                let pattern = self.declare(name, None, &mut matched);
                self.code += &matched.declarations;
                let after = matched.after;
                host!(local => let #pattern: #ty; #after)
            }
            _ => self.refuse(local, "write this as `let pattern = value;`").host,
        }
    }

    /// Host statements that bind `value` to a pattern that always matches.
    pub fn bind(&mut self, pattern: &Pat, ty: &TokenStream, value: Value) -> TokenStream {
        let mut matched = Match::default();
        let host_pattern = self.pattern(pattern, &value.c, &mut matched);
        self.code += &matched.declarations;
        let (value, after) = (value.host, matched.after);
        host!(pattern => let #host_pattern: #ty = #value; #after)
    }

    pub fn matching(&mut self, expr: &ExprMatch, into: Option<&str>) -> TokenStream {
        let (Value { host, c, .. }, end) = (self.value(&expr.expr), self.name("matched"));
        let last = expr.arms.iter().rposition(|arm| arm.guard.is_none());
        let arms: Vec<_> = (expr.arms.iter().enumerate())
            .map(|(at, arm)| self.arm(arm, &c, into, &end, Some(at) == last))
            .collect();
        emit!(self, "{end}:;");
        host!(expr => match #host { #(#arms)* })
    }

    /// The last arm takes whatever is left, so that even a value that is no variant, as a failed op
    /// can leave on a device, gives a result.
    fn arm(
        &mut self,
        arm: &Arm,
        value: &str,
        into: Option<&str>,
        end: &str,
        is_last: bool,
    ) -> TokenStream {
        let outer = self.variables.len();
        let mut matched = Match { may_fail: true, tests: vec!["1".into()], ..Match::default() };
        let pattern = self.pattern(&arm.pat, value, &mut matched);
        let Match { tests, declarations, after, .. } = matched;
        let condition = if is_last { "1".into() } else { tests.join(" && ") };
        emit!(self, "if ({condition}) {{\n{declarations}");
        let guard = arm.guard.as_ref().map(|(_, guard)| self.value(guard));
        emit!(self, "if ({}) {{", guard.as_ref().map_or("1", |guard| &guard.c));
        let guard = guard.map(|Value { host, .. }| host!(arm => if { #after #host }));
        let body = self.flow(&arm.body, into);
        emit!(self, "goto {end};\n}}\n}}");
        self.variables.truncate(outer);
        host!(arm => #pattern #guard => { #after #body })
    }

    /// Matches the C expression `value`, and gives the host's pattern.
    fn pattern(&mut self, pattern: &Pat, value: &str, matched: &mut Match) -> TokenStream {
        let may_fail = matched.may_fail;
        let mut each = |this: &mut Self, parts: Vec<(String, &Pat)>| -> Vec<TokenStream> {
            let part =
                |(name, part): (String, _)| this.pattern(part, &format!("{value}{name}"), matched);
            parts.into_iter().map(part).collect()
        };
        match pattern {
            Pat::Wild(_) => pattern.to_token_stream(),
            Pat::Paren(inner) => self.pattern(&inner.pat, value, matched),
            Pat::Tuple(tuple) => {
                let parts = each(self, numbered(&tuple.elems, |at| member(&at.into())));
                quote!((#(#parts,)*))
            }
            Pat::TupleStruct(tuple) => {
                let parts = each(self, numbered(&tuple.elems, |at| member(&at.into())));
                let path = &tuple.path;
                quote!(#path(#(#parts),*))
            }
            Pat::Slice(array) => {
                let parts = each(self, numbered(&array.elems, |at| format!(".at[{at}]")));
                quote!([#(#parts),*])
            }
            // This may be a variant, which needs a test.
            Pat::Struct(empty) if empty.fields.is_empty() && may_fail => {
                self.refuse(empty, "write a variant without braces, and `_` for any struct").host
            }
            Pat::Struct(structure) => {
                let fields = structure.fields.iter();
                let parts =
                    each(self, fields.clone().map(|it| (member(&it.member), &*it.pat)).collect());
                let (path, names, rest) =
                    (&structure.path, fields.map(|it| &it.member), &structure.rest);
                quote!(#path { #(#names: #parts,)* #rest })
            }
            Pat::Ident(name) if !(may_fail && is_constant(name)) => {
                self.declare(name, Some(value), matched)
            }
            _ => {
                let (slot, name) = (self.slot(), self.host_name("tested"));
                let test = self.test(pattern, value, &slot);
                matched.tests.push(test);
                matched.after.extend(
                    host!(pattern => ::hetero::__private::op::comparable(#slot.tie(#name));),
                );
                host!(pattern => #name @ (#pattern))
            }
        }
    }

    /// The C condition for a pattern that binds nothing.
    fn test(&mut self, pattern: &Pat, value: &str, slot: &Ident) -> String {
        let mut compare = |name: &str, with: &dyn ToTokens| {
            let ty = self.type_of(slot);
            let with = self.hole(host!(pattern => __source.constant(#slot.tie(#with))));
            format!("{name}_{ty}(fault, {value}, {with})")
        };
        match pattern {
            Pat::Lit(_) | Pat::Path(_) => compare("eq", pattern),
            Pat::Ident(name) if is_constant(name) => compare("eq", pattern),
            Pat::Range(range) => {
                let below =
                    if matches!(range.limits, RangeLimits::Closed(_)) { "le" } else { "lt" };
                let start = range.start.as_ref().map_or("1".into(), |start| compare("ge", start));
                let end = range.end.as_ref().map_or("1".into(), |end| compare(below, end));
                format!("({start} && {end})")
            }
            Pat::Paren(inner) => self.test(&inner.pat, value, slot),
            Pat::Or(or) => {
                let cases: Vec<_> =
                    or.cases.iter().map(|case| self.test(case, value, slot)).collect();
                format!("({})", cases.join(" || "))
            }
            Pat::Rest(_) => self.refuse(pattern, "write a `_` for each element here").c,
            Pat::Reference(_) => self.refuse(pattern, "an op has no references: remove the `&`").c,
            _ => {
                self.refuse(
                    pattern,
                    "an op joins only constants and ranges with `|`, and has no macros",
                )
                .c
            }
        }
    }

    fn declare(
        &mut self,
        pattern: &PatIdent,
        value: Option<&str>,
        matched: &mut Match,
    ) -> TokenStream {
        if let Some(word) = pattern.by_ref {
            self.refuse(word, "an op has no references: remove the `ref`");
        }
        let (name, mutability) = (pattern.ident.clone(), pattern.mutability);
        let (host, slot, c) = (generated(&name, &name), self.slot(), self.name("variable"));
        let (ty, mark) = (self.type_of(&slot), self.code.len() + matched.declarations.len());
        matched.declarations += &format!("{ty} {c};\n");
        matched.after.extend(host!(name =>
            #[allow(unused_variables)]
            let #name = ::hetero::__private::op::Variable::<#mark>;
        ));
        let mut inner = None;
        if let Some(value) = value {
            matched.declarations += &format!("{c} = {value};\n");
            matched.after.extend(host!(name => #slot.tie(#host);));
            inner = pattern.subpat.as_ref().map(|(_, inner)| self.pattern(inner, value, matched));
        }
        self.variables.push(Variable { name, mark, c, slot });
        let inner = inner.map(|inner| host!(pattern => @ (#inner)));
        quote!(#mutability #host #inner)
    }
}

fn is_constant(pattern: &PatIdent) -> bool {
    pattern.mutability.is_none() && is_capitalised(&pattern.ident.clone().into())
}

fn numbered<'a>(
    parts: impl IntoIterator<Item = &'a Pat>,
    name: impl Fn(usize) -> String,
) -> Vec<(String, &'a Pat)> {
    parts.into_iter().enumerate().map(|(at, part)| (name(at), part)).collect()
}
