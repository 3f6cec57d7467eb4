//! Blocks, branches and loops, which are expressions in Rust and statements in C.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Block, Expr, ExprForLoop, Label, Lifetime, RangeLimits, Stmt};

use super::translator::{Translator, Value, emit, host, same_meaning};
use super::values::operator_name;

/// What a `break` or `continue` can leave.
pub struct Loop {
    label: Option<Lifetime>,
    /// The C labels are this with `_next` and `_end`.
    name: String,
    into: Option<String>,
}

pub fn is_flow(expr: &Expr) -> bool {
    use Expr::*;
    matches!(
        expr,
        Block(_)
            | If(_)
            | Match(_)
            | Loop(_)
            | While(_)
            | ForLoop(_)
            | Break(_)
            | Continue(_)
            | Return(_)
            | Assign(_)
    )
}

impl Translator {
    /// Translates any expression. Its value, if it has one, goes to the C variable `into`.
    pub fn flow(&mut self, expr: &Expr, into: Option<&str>) -> TokenStream {
        match expr {
            Expr::Paren(inner) => self.flow(&inner.expr, into),
            Expr::Group(inner) => self.flow(&inner.expr, into),
            Expr::Block(block) if block.label.is_none() => self.block(&block.block, into),
            Expr::Block(block) => {
                self.refuse(&block.label, "in an op, only loops have labels").host
            }
            Expr::If(branch) => {
                let Value { host: condition, c, .. } = self.value(&branch.cond);
                emit!(self, "if ({c}) {{");
                let then = self.block(&branch.then_branch, into);
                emit!(self, "}} else {{");
                let otherwise = branch.else_branch.as_ref().map(|(_, it)| self.flow(it, into));
                emit!(self, "}}");
                let otherwise = otherwise.map(|it| host!(expr => else { #it }));
                host!(expr => if #condition #then #otherwise)
            }
            Expr::Match(matching) => self.matching(matching, into),
            Expr::Loop(forever) => self.repeat(&forever.label, into, |this, _| {
                let body = this.block(&forever.body, None);
                (host!(expr => loop #body), String::new())
            }),
            Expr::While(repeated) => self.repeat(&repeated.label, None, |this, name| {
                let Value { host: condition, c, .. } = this.value(&repeated.cond);
                emit!(this, "if (!{c}) goto {name}_end;");
                let body = this.block(&repeated.body, None);
                (host!(expr => while #condition #body), String::new())
            }),
            Expr::ForLoop(repeated) => self.for_loop(repeated),
            Expr::Break(jump) => {
                let (label, (name, into)) = (&jump.label, self.enclosing(&jump.label));
                let value = jump.expr.as_ref().map(|value| self.flow(value, into.as_deref()));
                emit!(self, "goto {name}_end;");
                let value = value.map(|value| host!(expr => (#value)));
                host!(expr => break #label #value)
            }
            Expr::Continue(jump) => {
                let (name, _) = self.enclosing(&jump.label);
                emit!(self, "goto {name}_next;");
                quote!(#jump)
            }
            Expr::Return(jump) => {
                let value =
                    jump.expr.as_ref().map_or(quote!(()), |it| self.flow(it, Some("result")));
                emit!(self, "return result;");
                host!(expr => return ::core::result::Result::Ok(#value))
            }
            Expr::Assign(assign) => self.assign(&assign.left, &assign.right),
            Expr::Binary(binary) if operator_name(binary.op).1 => self.assign_with(binary),
            _ => {
                let Value { host, c, .. } = self.value(expr);
                if let Some(into) = into {
                    emit!(self, "{into} = {c};");
                }
                host
            }
        }
    }

    fn block(&mut self, block: &Block, into: Option<&str>) -> TokenStream {
        let outer = self.variables.len();
        let mut host = TokenStream::new();
        for (index, statement) in block.stmts.iter().enumerate() {
            host.extend(match statement {
                Stmt::Local(local) => self.local(local),
                Stmt::Expr(expr, None) if index + 1 == block.stmts.len() => self.flow(expr, into),
                Stmt::Expr(expr, _) => {
                    let host = self.flow(expr, None);
                    host!(expr => #host;)
                }
                Stmt::Item(item) => self.refuse(item, "declare this outside of the op").host,
                Stmt::Macro(call) => self.refuse(&call.mac, "a macro cannot run on a device").host,
            });
        }
        self.variables.truncate(outer);
        host!(block => { #host })
    }

    /// An endless loop. `body` gives the host's loop, and the C that runs between two rounds.
    fn repeat(
        &mut self,
        label: &Option<Label>,
        into: Option<&str>,
        body: impl FnOnce(&mut Self, &str) -> (TokenStream, String),
    ) -> TokenStream {
        let (name, lifetime) = (self.name("loop"), label.as_ref().map(|it| it.name.clone()));
        self.loops.push(Loop { label: lifetime, name: name.clone(), into: into.map(Into::into) });
        // C lets a compiler assume that a loop ends, unless its condition is a constant.
        emit!(self, "while (1) {{");
        let (host, between) = body(self, &name);
        emit!(self, "{name}_next:;\n{between}\n}}\n{name}_end:;");
        self.loops.pop();
        quote!(#label #host)
    }

    /// rustc reports a jump that has no loop.
    fn enclosing(&self, label: &Option<Lifetime>) -> (String, Option<String>) {
        let found = self.loops.iter().rfind(|it| label.is_none() || same_meaning(&it.label, label));
        found.map(|it| (it.name.clone(), it.into.clone())).unwrap_or_default()
    }

    fn for_loop(&mut self, repeated: &ExprForLoop) -> TokenStream {
        let walk = self.name("walk");
        let (items, array) = self.walk(&repeated.expr, &walk);
        emit!(self, "if ({walk}.any) {{\nu64 {walk}_round = 0;");
        let host = self.repeat(&repeated.label, None, |this, name| {
            let (outer, item) = (this.variables.len(), this.host_name("item"));
            let at = format!("{walk}.first + {walk}_round * {walk}.step");
            let c = array.map_or(at.clone(), |array| format!("{array}.at[{at}]"));
            let value = this.temporary(&repeated.pat, quote!(#item), |_| c);
            let binding = this.bind(&repeated.pat, &quote!(_), value);
            let body = this.block(&repeated.body, None);
            this.variables.truncate(outer);
            let between = format!("if ({walk}_round++ == {walk}.last_round) goto {name}_end;");
            (host!(repeated => for #item in #items { #binding #body }), between)
        });
        emit!(self, "}}");
        host
    }

    /// Declares the C `Walk` of that name. Gives the host's iterator, and the array if there is one.
    fn walk(&mut self, items: &Expr, walk: &str) -> (TokenStream, Option<String>) {
        match items {
            Expr::Paren(inner) => self.walk(&inner.expr, walk),
            Expr::Group(inner) => self.walk(&inner.expr, walk),
            Expr::Range(range) => {
                let Some((start, end)) = range.start.as_ref().zip(range.end.as_ref()) else {
                    return (self.refuse(range, "this range needs a start and an end").host, None);
                };
                let [start, end] = [start, end].map(|bound| self.value(bound));
                let closed = u8::from(matches!(range.limits, RangeLimits::Closed(_)));
                emit!(self, "Walk {walk} = WALK({}, {}, {closed});", start.c, end.c);
                let (start, limits, end) = (start.host, range.limits, end.host);
                (host!(range => (::hetero::__private::op::integer(#start) #limits #end)), None)
            }
            Expr::MethodCall(call) if call.method == "rev" && call.args.is_empty() => {
                let (inner, array) = self.walk(&call.receiver, walk);
                emit!(self, "walk_back(&{walk});");
                (host!(call.method => #inner.rev()), array)
            }
            Expr::MethodCall(call) if call.method == "step_by" && call.args.len() == 1 => {
                let (inner, array) = self.walk(&call.receiver, walk);
                let Value { host: step, c, .. } = self.value(&call.args[0]);
                let stop = self.hole(host!(call => __source.stop()));
                emit!(self, "walk_by(fault, &{walk}, {c}); {stop}");
                (host!(call.method => #inner.step_by(::hetero::__private::op::step(#step)?)), array)
            }
            _ => {
                let Value { host, c, slot } = self.value(items);
                let len = self.len_of(&slot);
                emit!(self, "Walk {walk} = WALK(0, {len}, 0);");
                (host, Some(c))
            }
        }
    }
}
