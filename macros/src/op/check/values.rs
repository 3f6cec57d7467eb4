//! Expressions that make a value.

use proc_macro2::Span;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprBinary, ExprStruct, Lit, Stmt, UnOp};

use super::{Checker, bare};
use crate::op::model::{self, Action, Assumption, Kind, Operator, Root, Slot, Step, Value};

impl Checker {
    pub(super) fn value(&mut self, expr: &Expr) -> Value {
        let (mut first, mut links) = (bare(expr), Vec::new());
        while let Some(operand) = self.first_operand(first) {
            links.push(first);
            first = bare(operand);
        }
        let (first, mut steps) = (self.unchained(first), Vec::<Step>::new());
        for link in links.into_iter().rev() {
            let operand = steps.last().map_or(first.slot, |last| last.slot);
            steps.extend(self.steps(link, operand));
        }
        // The change of a copy would be lost.
        if let (Kind::Read(place), Some(Step { action: Action::Method(method, _), .. })) =
            (&first.kind, steps.first())
            && !matches!(place.root, Root::Temporary(_))
        {
            self.assumptions.push(Assumption::LeavesAlone(method.clone()));
        }
        chain(first, steps)
    }

    /// What an operator, a cast or a method works on, if the device is to evaluate it.
    fn first_operand<'a>(&self, expr: &'a Expr) -> Option<&'a Expr> {
        match expr {
            _ if is_literal(expr) => None,
            Expr::Unary(it) if !matches!(it.op, UnOp::Deref(_)) => Some(&it.expr),
            Expr::Binary(it) if assigning_operator(it.op).is_none() => Some(&it.left),
            Expr::Cast(it) => Some(&it.expr),
            Expr::MethodCall(call) => self.receiver(call),
            _ => None,
        }
    }

    /// What `link` does to its first operand, whose type is `operand`.
    fn steps(&mut self, link: &Expr, operand: Slot) -> Vec<Step> {
        let (action, span) = match link {
            Expr::Unary(it) => {
                let name = if matches!(it.op, UnOp::Neg(_)) { "neg" } else { "not" };
                (Action::Operator(Operator(name), None), it.op.span())
            }
            Expr::Binary(it) => match (it.op, operator(it.op)) {
                (_, Some(operator)) => {
                    let right = self.operand(operator, operand, it);
                    (Action::Operator(operator, Some(right)), it.op.span())
                }
                (BinOp::And(_), _) => (Action::And(self.value(&it.right)), it.op.span()),
                _ => (Action::Or(self.value(&it.right)), it.op.span()),
            },
            Expr::Cast(it) => (Action::As(it.ty.clone()), it.as_token.span),
            Expr::MethodCall(call) => return self.method(call, operand),
            _ => return Vec::new(),
        };
        vec![self.step(action, operand, span)]
    }

    /// Slots are shared where types must be equal, since each one is work for rustc.
    pub(super) fn step(&mut self, action: Action, operand: Slot, span: Span) -> Step {
        let slot = match action {
            Action::And(_) | Action::Or(_) => operand,
            Action::Convert(ref from) => from.owner,
            _ => self.slot(),
        };
        Step { action, slot, span }
    }

    /// The right operand of an operator whose left has the type `left`.
    pub(super) fn operand(&mut self, operator: Operator, left: Slot, both: &ExprBinary) -> Value {
        if is_literal(&both.right) && operator.compares() {
            return constant(&both.right, left);
        }
        // `into` beside an operator gives the type of the other operand.
        let converts =
            |side: &Expr| matches!(bare(side), Expr::MethodCall(it) if it.method == "into");
        match self.value(&both.right) {
            right if (converts(&both.left) || converts(&both.right)) && !operator.shifts() => {
                Value {
                    span: right.span,
                    slot: left,
                    kind: Kind::Flow(model::Expr::Value(right).into()),
                }
            }
            right => right,
        }
    }

    fn unchained(&mut self, expr: &Expr) -> Value {
        if is_literal(expr) {
            return constant(expr, self.slot());
        }
        if let Some(plain) = self.desugar(expr) {
            return self.value(&plain);
        }
        let (kind, span) = match expr {
            Expr::Path(_) | Expr::Field(_) | Expr::Index(_) | Expr::Unary(_) => {
                return self.read(expr);
            }
            Expr::Call(call) => return self.call(call),
            Expr::MethodCall(call) => return self.method_of_place(call),
            Expr::Tuple(it) => (Kind::Tuple(self.values(&it.elems)), it.paren_token.span.join()),
            Expr::Array(it) => (Kind::Array(self.values(&it.elems)), it.bracket_token.span.join()),
            Expr::Repeat(it) => {
                let element = Box::new(self.value(&it.expr));
                (Kind::Repeat(element, it.len.clone()), it.bracket_token.span.join())
            }
            Expr::Struct(literal) => (self.structure(literal), literal.path.span()),
            _ => match self.flow(expr) {
                Some(flow) => (Kind::Flow(Box::new(flow)), expr.span()),
                None => return self.refuse(expr, objection(expr)),
            },
        };
        Value { kind, slot: self.slot(), span }
    }

    pub(super) fn values<'a>(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) -> Vec<Value> {
        exprs.into_iter().map(|expr| self.value(expr)).collect()
    }

    fn structure(&mut self, literal: &ExprStruct) -> Kind {
        if literal.qself.is_some() {
            self.errors.add(literal, "name this type through an alias");
        }
        // This may be a variant, which has a value and no fields.
        if literal.fields.is_empty() && literal.rest.is_none() {
            return Kind::Constant(literal.to_token_stream());
        }
        let fields = literal.fields.iter().map(|it| (it.member.clone(), self.value(&it.expr)));
        let fields = fields.collect();
        let rest = literal.rest.as_ref().map(|rest| Box::new(self.value(rest)));
        Kind::Struct { path: literal.path.clone(), fields, rest }
    }
}

pub fn chain(first: Value, steps: Vec<Step>) -> Value {
    match steps.last() {
        Some(&Step { slot, span, .. }) => {
            Value { kind: Kind::Chain(Box::new(first), steps), slot, span }
        }
        None => first,
    }
}

fn constant(expr: &Expr, slot: Slot) -> Value {
    Value { kind: Kind::Constant(expr.to_token_stream()), slot, span: expr.span() }
}

fn objection(expr: &Expr) -> &'static str {
    match expr {
        Expr::Macro(_) => {
            "an op has no macros but `assert!`, `panic!` and their kin, `matches!` and `cfg!`"
        }
        Expr::Reference(_) => "an op has no references: pass the value",
        Expr::Closure(_) => "an op has no closures: use a `#[device_fn]`",
        Expr::Range(_) => "an op has ranges only in `for`, in patterns and for `contains`",
        Expr::Let(_) => "an op has no `if let` or `while let`: use `match`",
        Expr::Lit(_) => "an op has no strings",
        _ => "this kind of expression cannot run on a device",
    }
}

/// rustc gives such a literal the type that it is cast to, but only if nothing is between them.
fn is_literal(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Cast(cast) => is_plain_literal(&cast.expr),
        other => is_plain_literal(other),
    }
}

fn is_plain_literal(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Lit(literal) => !matches!(literal.lit, Lit::Str(_) | Lit::ByteStr(_) | Lit::CStr(_)),
        // The operator of anything but a number may be the user's own.
        Expr::Unary(unary) => {
            !matches!(unary.op, UnOp::Deref(_))
                && is_plain_literal(&unary.expr)
                && !has_constant(&unary.expr)
        }
        Expr::Block(block) => {
            matches!(&block.block.stmts[..], [Stmt::Expr(only, None)] if is_plain_literal(only))
        }
        Expr::Const(_) => true,
        _ => false,
    }
}

fn has_constant(literal: &Expr) -> bool {
    match bare(literal) {
        Expr::Block(it) => {
            matches!(&it.block.stmts[..], [Stmt::Expr(only, _)] if has_constant(only))
        }
        other => matches!(other, Expr::Const(_)),
    }
}

macro_rules! operators {
    ($function:ident: $($variant:ident $name:literal)*) => {
        pub fn $function(op: BinOp) -> Option<Operator> {
            match op {
                $(BinOp::$variant(_) => Some(Operator($name)),)*
                _ => None,
            }
        }
    };
}

operators! {
    operator:
    Add "add" Sub "sub" Mul "mul" Div "div" Rem "rem"
    BitAnd "bitand" BitOr "bitor" BitXor "bitxor" Shl "shl" Shr "shr"
    Eq "eq" Ne "ne" Lt "lt" Le "le" Gt "gt" Ge "ge"
}

operators! {
    assigning_operator:
    AddAssign "add_assign" SubAssign "sub_assign" MulAssign "mul_assign" DivAssign "div_assign"
    RemAssign "rem_assign" BitAndAssign "bitand_assign" BitOrAssign "bitor_assign"
    BitXorAssign "bitxor_assign" ShlAssign "shl_assign" ShrAssign "shr_assign"
}
