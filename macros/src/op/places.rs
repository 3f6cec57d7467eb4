//! Variables, captures, and their fields and elements.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Expr, ExprBinary, Ident, Member, Path, UnOp};

use super::translator::{Translator, Value, emit, host};
use super::values::operator_name;

/// Somewhere that holds a value. Once `setup` has run, naming it has no effects.
pub struct Place {
    pub setup: TokenStream,
    pub host: TokenStream,
    pub c: String,
}

/// How the runtime names a field in C.
pub fn member(member: &Member) -> String {
    match member {
        Member::Named(name) => format!(".field_{}", name.unraw()),
        Member::Unnamed(index) => format!(".field_{}", index.index),
    }
}

/// Whether a path is written like a constant, a variant or a type.
pub fn is_capitalised(path: &Path) -> bool {
    let last = path.segments.last().map(|segment| segment.ident.unraw().to_string());
    last.is_some_and(|name| name.trim_start_matches('_').starts_with(char::is_uppercase))
}

fn is_constant(outer: &Path) -> bool {
    is_capitalised(outer) || outer.segments.len() > 1
}

/// The path under any fields and dereferences.
fn root(expr: &Expr) -> Option<&Path> {
    match expr {
        Expr::Path(path) => Some(&path.path),
        Expr::Field(field) => root(&field.base),
        Expr::Paren(inner) => root(&inner.expr),
        Expr::Group(inner) => root(&inner.expr),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => root(&unary.expr),
        _ => None,
    }
}

impl Translator {
    /// The root of `expr`, if it is declared outside of the op.
    pub fn outer_root<'a>(&self, expr: &'a Expr) -> Option<&'a Path> {
        root(expr).filter(|path| self.variable(path).is_none())
    }

    pub fn place(&mut self, expr: &Expr) -> Place {
        if let Some(root) = self.outer_root(expr) {
            return self.outer(expr, root);
        }
        match expr {
            Expr::Paren(inner) => self.place(&inner.expr),
            Expr::Group(inner) => self.place(&inner.expr),
            Expr::Path(path) if let Some(variable) = self.variable(&path.path) => {
                variable.place(path)
            }
            Expr::Field(field) => {
                let (Place { setup, host, c }, name) = (self.place(&field.base), &field.member);
                Place { setup, host: host!(name => #host.#name), c: c + &member(name) }
            }
            Expr::Index(indexed) => {
                let (Place { setup, host, c }, array) = self.typed_place(&indexed.expr);
                let Value { host: index, c: c_index, .. } = self.value(&indexed.index);
                let (len, checked) = (self.len_of(&array), self.host_name("index"));
                let stop = self.hole(host!(expr => __source.stop()));
                emit!(self, "check_index(fault, {c_index}, {len}); {stop}");
                Place {
                    setup: host!(expr => #setup let #checked = ::hetero::__private::op::index(#array, #index)?;),
                    host: host!(expr => #host[#checked]),
                    c: format!("{c}.at[{c_index}]"),
                }
            }
            _ => {
                let Value { host, c, .. } = match expr {
                    Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                        self.refuse(expr, "an op has no references: remove the `*`")
                    }
                    _ => self.value(expr),
                };
                let name = self.host_name("temporary");
                Place {
                    setup: host!(expr => let #name = #host;),
                    host: name.into_token_stream(),
                    c,
                }
            }
        }
    }

    /// A place and the slot of its type. What it holds, which may be a long array, is not copied.
    pub fn typed_place(&mut self, expr: &Expr) -> (Place, Ident) {
        let (mut place, slot) = (self.place(expr), self.slot());
        let host = &place.host;
        place.setup.extend(host!(expr => if false { #slot.tie(#host); }));
        (place, slot)
    }

    /// As with a closure, only the field that is used is captured.
    fn outer(&mut self, expr: &Expr, root: &Path) -> Place {
        if is_constant(root) {
            let Value { host, c, .. } = self.constant(expr);
            return Place {
                setup: host!(expr => if false { #host; }),
                host: host!(expr => (#expr)),
                c,
            };
        }
        let copy = self.capture(expr);
        let c = self.hole(host!(expr => __source.value(&#copy)));
        Place { setup: TokenStream::new(), host: copy.into_token_stream(), c }
    }

    pub fn read(&mut self, expr: &Expr) -> Value {
        if self.outer_root(expr).is_some_and(is_constant) {
            return self.constant(expr);
        }
        let Place { setup, host, c } = self.place(expr);
        self.temporary(expr, host!(expr => { #setup #host }), |_| c)
    }

    pub fn assign(&mut self, target: &Expr, value: &Expr) -> TokenStream {
        let (Value { host: value, c, slot }, name) = (self.value(value), self.host_name("new"));
        let Place { mut setup, host, c: c_target } = self.target(target);
        // A `let` without a value learns its type here.
        if let Expr::Path(path) = target
            && let Some(variable) = self.variable(&path.path)
        {
            let declared = &variable.slot;
            setup.extend(host!(target => #declared.same_as(#slot);));
        }
        emit!(self, "{c_target} = {c};");
        host!(target => { let #name = #value; #setup #host = #name; })
    }

    pub fn assign_with(&mut self, binary: &ExprBinary) -> TokenStream {
        let (mut right, name) = (self.value(&binary.right), self.host_name("operand"));
        let value = std::mem::replace(&mut right.host, quote!(#name));
        let Place { setup, host, c } = self.target(&binary.left);
        let left = self.temporary(&binary.left, host.clone(), |_| c.clone());
        let operator = operator_name(binary.op).0;
        let result = self.apply(&binary.op, operator, &[left, right]);
        self.check_division(operator, &result, &binary.right);
        emit!(self, "{c} = {};", result.c);
        let result = result.host;
        host!(binary => { let #name = #value; #setup #host = #result; })
    }

    fn target(&mut self, expr: &Expr) -> Place {
        let mut base = expr;
        loop {
            base = match base {
                Expr::Field(field) => &field.base,
                Expr::Index(indexed) => &indexed.expr,
                Expr::Paren(inner) => &inner.expr,
                Expr::Group(inner) => &inner.expr,
                Expr::Path(path) if self.variable(&path.path).is_some() => break,
                _ => {
                    self.refuse(
                        expr,
                        "an op can assign only to one of its own variables: return the new value",
                    );
                    break;
                }
            }
        }
        self.place(expr)
    }
}
