//! Blocks, branches, loops and jumps.

use syn::spanned::Spanned;
use syn::{ExprIf, ExprMacro, Label, Local, Pat, Stmt};

use super::patterns::split_type;
use super::sugar::destructure;
use super::values::assigning_operator;
use super::{Checker, bare};
use crate::op::model::{Arm, Block, Expr, Items, Jump, Repetition, Statement};

impl Checker {
    pub(super) fn expr(&mut self, expr: &syn::Expr) -> Expr {
        self.flow(expr).unwrap_or_else(|| Expr::Value(self.value(expr)))
    }

    /// Checks an expression if it is of a kind that C has only as a statement.
    pub(super) fn flow(&mut self, expr: &syn::Expr) -> Option<Expr> {
        use syn::Expr as Syntax;
        Some(match bare(expr) {
            Syntax::Macro(it) => self.assertion(&it.mac)?,
            Syntax::Assign(it) if let Some(steps) = destructure(it) => self.expr(&steps),
            Syntax::Block(block) => {
                if let Some(label) = &block.label {
                    self.errors.add(label, "in an op, only loops have labels");
                }
                Expr::Block(self.block(&block.block))
            }
            Syntax::If(first) => self.branches(first),
            Syntax::Match(matching) => {
                let value = self.value(&matching.expr);
                Expr::Match(value, matching.arms.iter().map(|arm| self.arm(arm)).collect())
            }
            Syntax::Loop(it) => self.repeat(&it.label, Repetition::Forever, &it.body),
            Syntax::While(it) => {
                let condition = self.value(&it.cond);
                self.repeat(&it.label, Repetition::While(condition), &it.body)
            }
            Syntax::ForLoop(it) => self.in_scope(|this| {
                let (items, item) = (Box::new(this.items(&it.expr)), this.slot());
                let pattern = this.binding(&it.pat, item);
                this.repeat(&it.label, Repetition::For { pattern, item, items }, &it.body)
            }),
            Syntax::Break(it) => Expr::Break(
                Jump { label: it.label.clone(), span: it.break_token.span },
                it.expr.as_ref().map(|value| self.value(value)),
            ),
            Syntax::Continue(it) => {
                Expr::Continue(Jump { label: it.label.clone(), span: it.continue_token.span })
            }
            Syntax::Return(it) => Expr::Return(
                it.return_token.span,
                it.expr.as_ref().map(|value| Box::new(self.expr(value))),
            ),
            Syntax::Assign(it) => {
                let (place, value) = (self.target(&it.left), self.value(&it.right));
                Expr::Assign { place, operator: None, value, span: it.eq_token.span }
            }
            Syntax::Binary(it) => {
                let operator = assigning_operator(it.op)?;
                let place = self.target(&it.left);
                let value = self.operand(operator, place.slot, it);
                Expr::Assign { place, operator: Some(operator), value, span: it.op.span() }
            }
            _ => return None,
        })
    }

    pub(super) fn block(&mut self, block: &syn::Block) -> Block {
        self.in_scope(|this| {
            let (mut statements, mut tail) = (Vec::new(), None);
            let (outer, mut grouped) = (this.ungrouped.len(), 0);
            for (index, statement) in block.stmts.iter().enumerate() {
                match statement {
                    Stmt::Local(local) => statements.extend(this.local(local)),
                    Stmt::Expr(expr, None) if index + 1 == block.stmts.len() => {
                        tail = Some(Box::new(this.expr(expr)));
                    }
                    Stmt::Expr(expr, _) => statements.push(Statement::Expr(this.expr(expr))),
                    Stmt::Item(item) => this.errors.add(item, "declare this outside of the op"),
                    Stmt::Macro(it) => {
                        let call = ExprMacro { attrs: Vec::new(), mac: it.mac.clone() };
                        match (this.expr(&call.into()), it.semi_token) {
                            (last, None) if index + 1 == block.stmts.len() => {
                                tail = Some(last.into());
                            }
                            (other, _) => statements.push(Statement::Expr(other)),
                        }
                    }
                }
                if let Some(group) = this.group(outer) {
                    statements.insert(grouped, Statement::Slots(group));
                    grouped = statements.len();
                }
            }
            Block { statements, tail, span: block.brace_token.span.join() }
        })
    }

    fn local(&mut self, local: &Local) -> Option<Statement> {
        match (&local.init, split_type(&local.pat)) {
            (Some(init), (pattern, ty)) if init.diverge.is_none() => {
                let value = self.value(&init.expr);
                let (span, pattern) = (pattern.span(), self.binding(pattern, value.slot));
                Some(Statement::Let { pattern, ty, value, span })
            }
            (None, (Pat::Ident(name), ty)) if name.subpat.is_none() => {
                Some(Statement::Declare(self.declare(name, None), ty))
            }
            _ => {
                self.errors.add(local, "write this as `let pattern = value;`");
                None
            }
        }
    }

    fn branches(&mut self, mut branch: &ExprIf) -> Expr {
        let mut branches = Vec::new();
        let otherwise = loop {
            branches.push((self.value(&branch.cond), self.block(&branch.then_branch)));
            branch = match branch.else_branch.as_ref().map(|(_, it)| bare(it)) {
                Some(syn::Expr::If(next)) => next,
                Some(syn::Expr::Block(last)) => match &last.block.stmts[..] {
                    [Stmt::Expr(only, None)] if let syn::Expr::If(next) = bare(only) => next,
                    _ => break Some(self.block(&last.block)),
                },
                _ => break None,
            };
        };
        Expr::If { branches, otherwise }
    }

    fn arm(&mut self, arm: &syn::Arm) -> Arm {
        self.in_scope(|this| {
            let (alternatives, frozen) = (this.alternatives, this.frozen);
            let pattern = this.refutable(&arm.pat);
            // Rust runs a guard once for each alternative that matches.
            if this.alternatives > alternatives {
                this.frozen = this.variables;
            }
            let guard = arm.guard.as_ref().map(|(_, guard)| this.value(guard));
            this.frozen = frozen;
            Arm { pattern, guard, body: this.expr(&arm.body) }
        })
    }

    fn repeat(&mut self, label: &Option<Label>, repetition: Repetition, body: &syn::Block) -> Expr {
        let label = label.as_ref().map(|it| it.name.clone());
        Expr::Loop { label, repetition, body: self.block(body) }
    }

    fn items(&mut self, items: &syn::Expr) -> Items {
        match bare(items) {
            syn::Expr::Range(range) => match range.start.as_ref().zip(range.end.as_ref()) {
                Some((start, end)) => {
                    let (start, end) = (self.value(start), self.value(end));
                    Items::Range { start, limits: range.limits, end }
                }
                None => Items::Array(self.refuse(range, "this range needs a start and an end")),
            },
            syn::Expr::MethodCall(call) if call.method == "rev" && call.args.is_empty() => {
                Items::Reversed(self.iterator(&call.receiver))
            }
            syn::Expr::MethodCall(call) if call.method == "step_by" && call.args.len() == 1 => {
                Items::StepBy(self.iterator(&call.receiver), self.value(&call.args[0]))
            }
            _ => Items::Array(self.value(items)),
        }
    }

    fn iterator(&mut self, receiver: &syn::Expr) -> Box<Items> {
        let items = self.items(receiver);
        if let Items::Array(_) = items {
            self.errors.add(receiver, "an op has `rev` and `step_by` only for a range");
        }
        Box::new(items)
    }
}
