//! Expressions that make a value.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{BinOp, Expr, ExprBinary, ExprStruct, Lit, Member, Stmt, UnOp};

use super::places::member;
use super::translator::{Translator, Value, emit, generated_at, host};

pub const COMPARISONS: [(&str, &str); 6] =
    [("==", "eq"), ("!=", "ne"), ("<", "lt"), ("<=", "le"), (">", "gt"), (">=", "ge")];

impl Translator {
    pub fn value(&mut self, expr: &Expr) -> Value {
        if is_literal(expr) {
            return self.constant(expr);
        }
        match expr {
            Expr::Paren(inner) => self.value(&inner.expr),
            Expr::Group(inner) => self.value(&inner.expr),
            Expr::Path(_) | Expr::Field(_) | Expr::Index(_) => self.read(expr),
            Expr::Unary(unary) => match unary.op {
                UnOp::Neg(_) => self.operator(&unary.op, "neg", [&unary.expr]),
                UnOp::Not(_) => self.operator(&unary.op, "not", [&unary.expr]),
                _ => self.read(expr),
            },
            Expr::Binary(binary) => match (binary.op, operator_name(binary.op)) {
                (BinOp::And(_) | BinOp::Or(_), _) => self.short_circuit(binary),
                (_, (name, false)) => {
                    self.operator(&binary.op, name, [&binary.left, &binary.right])
                }
                (_, (_, true)) => self.result_of_flow(expr),
            },
            // rustc gives such a literal the type that it is cast to, but only if nothing is between.
            Expr::Cast(cast) if is_literal(&cast.expr) => self.constant(expr),
            Expr::Cast(cast) => {
                let (from, ty) = (self.value(&cast.expr), &cast.ty);
                let host = &from.host;
                let host = host!(ty => ::hetero::__private::op::comparable(#host) as #ty);
                self.convert(expr, host, &from)
            }
            Expr::Tuple(tuple) => {
                let parts = tuple.elems.iter().enumerate();
                let (hosts, fields) = self.parts(parts.map(|(at, it)| (member(&at.into()), it)));
                self.compound(expr, quote!((#(#hosts,)*)), None, &fields)
            }
            Expr::Array(array) => {
                let parts = array.elems.iter().enumerate();
                let (hosts, fields) = self.parts(parts.map(|(at, it)| (format!(".at[{at}]"), it)));
                self.compound(expr, quote!([#(#hosts),*]), None, &fields)
            }
            Expr::Repeat(repeat) => {
                let (Value { host, c, .. }, len) = (self.value(&repeat.expr), &repeat.len);
                let array = self.compound(expr, quote!([#host; #len]), None, &[]);
                let len = self.len_of(&array.slot);
                emit!(self, "for (u64 i = 0; i < {len}; i++) {}.at[i] = {c};", array.c);
                array
            }
            Expr::Struct(literal) => self.struct_literal(literal),
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => self.method_call(call),
            _ if super::control::is_flow(expr) => self.result_of_flow(expr),
            Expr::Macro(_) => self.refuse(expr, "a macro cannot run on a device"),
            Expr::Reference(_) => self.refuse(expr, "an op has no references: pass the value"),
            Expr::Closure(_) => self.refuse(expr, "an op has no closures: use a `#[device_fn]`"),
            Expr::Range(_) => self.refuse(expr, "an op has ranges only in `for` and in patterns"),
            Expr::Let(_) => self.refuse(expr, "an op has no `if let` or `while let`: use `match`"),
            Expr::Lit(_) => self.refuse(expr, "an op has no strings"),
            _ => self.refuse(expr, "this kind of expression cannot run on a device"),
        }
    }

    /// A literal or a named constant, whose value becomes part of the C text.
    pub fn constant(&mut self, expr: &impl ToTokens) -> Value {
        let slot = self.slot();
        let host = host!(*expr => #slot.tie(#expr));
        Value { c: self.hole(host!(*expr => __source.constant(#host))), host, slot }
    }

    pub fn len_of(&mut self, array: &syn::Ident) -> String {
        self.hole(quote!(::hetero::__private::op::len_of(#array)))
    }

    fn operator<const N: usize>(
        &mut self,
        at: &impl ToTokens,
        name: &str,
        of: [&Expr; N],
    ) -> Value {
        let operands = of.map(|operand| self.value(operand));
        let result = self.apply(at, name, &operands);
        if let [_, divisor] = of.as_slice() {
            self.check_division(name, &result, divisor);
        }
        result
    }

    /// Calls the function of that name, which the host and the device each have.
    pub fn apply(&mut self, at: &impl ToTokens, name: &str, operands: &[Value]) -> Value {
        let function = format_ident!("{name}", span = generated_at(at));
        let hosts = operands.iter().map(|operand| &operand.host);
        let host = host!(*at => ::hetero::__private::op::#function(#(#hosts),*)?);
        self.by_type(at, host, name, operands)
    }

    /// Calls the C function of that name for the type of the first operand.
    pub fn by_type(
        &mut self,
        at: &impl ToTokens,
        host: TokenStream,
        name: &str,
        operands: &[Value],
    ) -> Value {
        let ty = self.type_of(&operands[0].slot);
        let arguments: String = operands.iter().map(|it| format!(", {}", it.c)).collect();
        self.temporary(at, host, |_| format!("{name}_{ty}(fault{arguments})"))
    }

    /// Stops at a failed division. One by a plain number cannot fail, and so need not be awaited.
    pub fn check_division(&mut self, name: &str, result: &Value, divisor: &Expr) {
        let is_safe = matches!(divisor, Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. })
            if number.base10_digits() != "0");
        if matches!(name, "div" | "rem") && !is_safe {
            let slot = &result.slot;
            let stop = self.hole(host!(divisor => __source.stop_if_integer(#slot)));
            emit!(self, "{stop}");
        }
    }

    pub fn convert(&mut self, at: &impl ToTokens, host: TokenStream, from: &Value) -> Value {
        let (from_type, from) = (self.type_of(&from.slot), &from.c);
        let host = host!(*at => ::hetero::__private::op::scalar(#host));
        self.temporary(at, host, |to| format!("CAST({from_type}, {to}, {from})"))
    }

    fn short_circuit(&mut self, binary: &ExprBinary) -> Value {
        let Value { host: left, c, .. } = self.value(&binary.left);
        let (slot, name, op) = (self.slot(), self.name("value"), binary.op);
        let negation = if matches!(op, BinOp::Or(_)) { "!" } else { "" };
        emit!(self, "b8 {name} = {c};\nif ({negation}{name}) {{");
        let Value { host: right, c, .. } = self.value(&binary.right);
        emit!(self, "{name} = {c};\n}}");
        Value { host: host!(op => #slot.tie(#left #op #right)), c: name, slot }
    }

    fn result_of_flow(&mut self, expr: &Expr) -> Value {
        let (slot, name) = (self.slot(), self.name("value"));
        let ty = self.type_of(&slot);
        emit!(self, "{ty} {name};");
        let host = self.flow(expr, Some(&name));
        Value { host: host!(expr => #slot.tie(#host)), c: name, slot }
    }

    fn struct_literal(&mut self, literal: &ExprStruct) -> Value {
        if literal.qself.is_some() {
            return self.refuse(literal, "name this type through an alias");
        }
        // This may be a variant, which has a value and no fields.
        if literal.fields.is_empty() && literal.rest.is_none() {
            return self.constant(literal);
        }
        let fields = literal.fields.iter().map(|field| (field.member.clone(), &field.expr));
        self.structure(&literal.path, fields.collect(), literal.rest.as_deref())
    }

    pub fn structure(
        &mut self,
        path: &syn::Path,
        fields: Vec<(Member, &Expr)>,
        rest: Option<&Expr>,
    ) -> Value {
        let (hosts, values) = self.parts(fields.iter().map(|(name, it)| (member(name), *it)));
        let rest = rest.map(|rest| self.value(rest));
        let host_rest = rest.as_ref().map(|Value { host, .. }| quote!(..#host));
        let names = fields.iter().map(|(name, _)| name);
        let host = host!(path => #path { #(#names: #hosts,)* #host_rest });
        self.compound(path, host, rest, &values)
    }

    /// Evaluates the parts of a compound, to their host code and their C assignments.
    fn parts<'a>(
        &mut self,
        parts: impl Iterator<Item = (String, &'a Expr)>,
    ) -> (Vec<TokenStream>, Vec<String>) {
        parts
            .map(|(member, expr)| {
                let Value { host, c, .. } = self.value(expr);
                (host, format!("{member} = {c}"))
            })
            .unzip()
    }

    fn compound(
        &mut self,
        at: &impl ToTokens,
        host: TokenStream,
        rest: Option<Value>,
        assignments: &[String],
    ) -> Value {
        let whole = self.temporary(at, host, |ty| rest.map_or(format!("ZERO({ty})"), |it| it.c));
        for assignment in assignments {
            emit!(self, "{}{assignment};", whole.c);
        }
        whole
    }
}

/// The name of an operator's function, and whether the operator also assigns.
pub fn operator_name(op: BinOp) -> (&'static str, bool) {
    #[rustfmt::skip]
    const ARITHMETIC: [(&str, &str); 10] = [
        ("+", "add"), ("-", "sub"), ("*", "mul"), ("/", "div"), ("%", "rem"),
        ("&", "bitand"), ("|", "bitor"), ("^", "bitxor"), ("<<", "shl"), (">>", "shr"),
    ];
    let symbol = op.to_token_stream().to_string();
    let find = |table: &[(&str, &'static str)], symbol: &str| {
        table.iter().find(|(known, _)| *known == symbol).map(|&(_, name)| name)
    };
    match find(&COMPARISONS, &symbol).or(find(&ARITHMETIC, &symbol)) {
        Some(name) => (name, false),
        None => symbol
            .strip_suffix('=')
            .and_then(|it| find(&ARITHMETIC, it))
            .map_or(("", false), |it| (it, true)),
    }
}

fn is_literal(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(literal) => !matches!(literal.lit, Lit::Str(_) | Lit::ByteStr(_) | Lit::CStr(_)),
        Expr::Unary(unary) => !matches!(unary.op, UnOp::Deref(_)) && is_literal(&unary.expr),
        Expr::Paren(inner) => is_literal(&inner.expr),
        Expr::Group(inner) => is_literal(&inner.expr),
        Expr::Block(block) => {
            matches!(&block.block.stmts[..], [Stmt::Expr(only, None)] if is_literal(only))
        }
        Expr::Const(_) => true,
        _ => false,
    }
}
