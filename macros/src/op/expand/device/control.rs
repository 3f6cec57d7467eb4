//! Blocks, branches and loops, which are expressions in Rust and statements in C.
//!
//! Each `goto` only leaves blocks, since C++ lets none cross a declaration.

use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Lifetime, RangeLimits};

use super::values::known;
use super::{Writer, optional};
use crate::op::model::{
    Arm, Block, Expr, Items, Jump, Pattern, Repetition, Statement, Value, Variable,
};

/// What a `break` or `continue` can leave.
#[derive(Clone)]
pub struct Loop {
    label: Option<Lifetime>,
    /// The C labels are this with `_next` and `_end`.
    name: String,
    into: Option<String>,
}

impl Writer {
    /// The expression's value, if it has one, goes to the C variable `into`.
    pub(super) fn expr(&mut self, expr: &Expr, into: Option<&str>) {
        match expr {
            Expr::Value(value) => {
                let value = self.value(value);
                into.iter().for_each(|into| emit!(self, "{into} = {value};"));
            }
            Expr::Block(block) => self.block(block, into),
            Expr::If { branches, otherwise } => self.branches(branches, otherwise.as_ref(), into),
            Expr::Match(value, arms) => self.arms(value, arms, into),
            Expr::Loop { label, repetition, body } => {
                let (label, name) = (label.clone(), self.name("loop"));
                self.repeat(Loop { label, name, into: into.map(Into::into) }, repetition, body);
            }
            Expr::Break(jump, value) => {
                let value = value.as_ref().map(|value| self.value(value));
                self.jump(jump, |Loop { name, into, .. }| {
                    match into.as_ref().zip(value.as_ref()) {
                        Some((into, value)) => format!("{into} = {value}; goto {name}_end;"),
                        None => format!("goto {name}_end;"),
                    }
                });
            }
            Expr::Continue(jump) => self.jump(jump, |it| format!("goto {}_next;", it.name)),
            Expr::Return(_, value) => {
                value.iter().for_each(|value| self.expr(value, Some("result")));
                emit!(self, "return result;");
            }
            Expr::Assign { place, operator, value, span } => {
                let (mut new, target) = (self.value(value), self.place(place));
                if let Some(operator) = *operator {
                    let (left, right) = ((target.as_str(), place.slot), (new.as_str(), value));
                    new = self.operate(operator, left, Some(right), place.slot, *span);
                }
                emit!(self, "{target} = {new};");
            }
            Expr::Panic { message, span } => {
                emit!(self, "fail(fault, ASSERTION);");
                self.stop_if(quote!(true), *span, message);
            }
        }
    }

    fn block(&mut self, block: &Block, into: Option<&str>) {
        for statement in &block.statements {
            match statement {
                Statement::Let { pattern, value, .. } => {
                    let value = self.value(value);
                    self.bind(pattern, &value);
                }
                Statement::Declare(variable, _) => {
                    let ty = self.variable_of(variable.slot, variable.name.span());
                    emit!(self, "{ty} variable{};", variable.number);
                }
                Statement::Expr(expr) => self.expr(expr, None),
                Statement::Slots(_) => {}
            }
        }
        block.tail.iter().for_each(|tail| self.expr(tail, into));
    }

    /// Side by side, since drivers limit how deep an `else` may nest.
    fn branches(&mut self, tested: &[(Value, Block)], last: Option<&Block>, into: Option<&str>) {
        let end = self.name("branched");
        for (condition, then) in tested {
            emit!(self, "{{");
            let condition = self.value(condition);
            emit!(self, "if ({condition}) {{");
            self.block(then, into);
            emit!(self, "goto {end};\n}}\n}}");
        }
        emit!(self, "{{");
        last.iter().for_each(|last| self.block(last, into));
        emit!(self, "}}\n{end}:;");
    }

    /// The last arm takes whatever is left, so that even a value that is no variant, as a failed op
    /// can leave on a device, gives a result.
    fn arms(&mut self, value: &Value, arms: &[Arm], into: Option<&str>) {
        let (value, end) = (self.value(value), self.name("matched"));
        let last = arms.iter().rposition(|arm| arm.guard.is_none());
        for (at, arm) in arms.iter().enumerate() {
            let matches = self.test(&arm.pattern, &value);
            emit!(self, "if ({}) {{", if Some(at) == last { "1" } else { &matches });
            self.bind(&arm.pattern, &value);
            let guard = arm.guard.as_ref().map_or("1".into(), |guard| self.value(guard));
            emit!(self, "if ({guard}) {{");
            self.expr(&arm.body, into);
            emit!(self, "goto {end};\n}}\n}}");
        }
        emit!(self, "{end}:;");
    }

    fn repeat(&mut self, this: Loop, repetition: &Repetition, body: &Block) {
        let (name, mut between) = (this.name.clone(), String::new());
        let (mut entered, mut array) = ("1".to_owned(), None);
        if let Repetition::For { items, pattern, .. } = repetition {
            array = self.walk(items, &name);
            if let (Pattern::Variable(it @ Variable { mutability: None, .. }, _), None) =
                (pattern, &array)
            {
                self.counters.insert(it.number, name.clone());
            }
            entered = format!("{name}.any");
            between = format!("if ({name}_round++ == {name}.last_round) goto {name}_end;");
            emit!(self, "u64 {name}_round = 0;");
        }
        self.loops.push(this);
        // C lets a compiler assume that a loop ends, unless its condition is a constant.
        emit!(self, "if ({entered}) while (1) {{\n{{");
        match repetition {
            Repetition::Forever => {}
            Repetition::While(condition) => {
                let condition = self.value(condition);
                emit!(self, "if (!{condition}) goto {name}_end;");
            }
            Repetition::For { pattern, item, .. } => {
                let mut next = format!("{name}.first + {name}_round * {name}.step");
                if let Some(array) = array {
                    next = self.part(&format!("{array}.at[{next}]"), *item, body.span);
                }
                let next = self.temporary(&next, *item, body.span);
                self.bind(pattern, &next);
            }
        }
        self.block(body, None);
        emit!(self, "}}\n{name}_next:;\n{between}\n}}\n{name}_end:;");
        self.loops.pop();
    }

    /// Declares the C `Walk` of that name, and gives the array if it is over one.
    fn walk(&mut self, items: &Items, walk: &str) -> Option<String> {
        match items {
            Items::Array(array) => {
                let (value, len) = (self.value(array), self.len_of(array.slot, array.span));
                emit!(self, "Walk {walk} = WALK(0, {len}, 0);");
                return Some(value);
            }
            Items::Range { start, limits, end } => {
                let (start, end) = (self.value(start), self.value(end));
                let closed = u8::from(matches!(limits, RangeLimits::Closed(_)));
                emit!(self, "Walk {walk} = WALK({start}, {end}, {closed});");
            }
            Items::Reversed(items) => {
                self.walk(items, walk);
                emit!(self, "walk_back(&{walk});");
            }
            Items::StepBy(items, step) => {
                self.walk(items, walk);
                let by = self.value(step);
                emit!(self, "walk_by(fault, &{walk}, {by});");
                let known = optional(known(step));
                let may_fail =
                    generated!(step.span => ::hetero::__private::op::step_may_fail(#known));
                self.stop_if(may_fail, step.span, "");
            }
        }
        None
    }

    /// Emits the `statement` for the loop that `jump` means. rustc reports a jump that has none.
    fn jump(&mut self, jump: &Jump, statement: impl Fn(&Loop) -> String) {
        let Some(label) = &jump.label else {
            return emit!(self, "{}", self.loops.last().map(statement).unwrap_or_default());
        };
        // Inside a user's macro, one label can be two. Variables with the labels' hygiene let rustc
        // say which is meant.
        let variable = |label: &Lifetime| format_ident!("__hetero_loop", span = label.ident.span());
        let (mut variables, mut namesakes) = (Vec::new(), Vec::new());
        for it in &self.loops {
            if let Some(own) =
                it.label.as_ref().filter(|it| it.ident.unraw() == label.ident.unraw())
            {
                variables.push(variable(own));
                namesakes.push(statement(it));
            }
        }
        let (numbers, used) = (0..namesakes.len(), variable(label));
        let meant = self.hole(generated!(jump.span => {
            #(let #variables = #numbers;)*
            ::hetero::__private::op::number(#used)
        }));
        for (number, statement) in namesakes.iter().enumerate() {
            emit!(self, "#if {meant} == {number}\n{statement}\n#endif");
        }
    }
}
