//! The closure that the host runs. It has the op's control flow, but computes through the runtime's
//! functions alone, and ties each value to its slot.

mod patterns;
mod values;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::Type;

use super::{own_name, runtime, site};
use crate::op::model::{Arm, Block, Expr, Function, Items, Jump, Repetition, Statement};
use patterns::{bind, declare, pattern};
use values::{apply, place, value};

pub fn closure(function: &Function) -> TokenStream {
    let Function { parameters, output, result, body, .. } = function;
    let names = Vec::from_iter((0..parameters.len()).map(|at| own_name("argument", at)));
    let types = parameters.iter().map(|parameter| or_inferred(&parameter.ty));
    let bindings = parameters.iter().zip(&names).map(|(parameter, name)| {
        let slot = parameter.slot;
        let argument = generated!(parameter.span => #slot.tie(#name));
        bind(&parameter.pattern, &None, argument, parameter.span)
    });
    let (output, body) = (or_inferred(output), expr(body));
    generated!(Span::call_site() =>
        move |(#(#names,)*): (#(#types,)*)|
            -> ::core::result::Result<#output, ::hetero::__private::op::Fault>
        {
            #(#bindings)*
            let __hetero_fault: ::hetero::__private::op::Fault = '__hetero_failed: {
                let __hetero_output = #result.tie(#body);
                return ::core::result::Result::Ok(__hetero_output);
            };
            ::core::result::Result::Err(__hetero_fault)
        }
    )
}

/// Like `?`, which would leave rustc something to infer at each use until it knows the op's output.
fn or_fail(outcome: TokenStream, span: Span) -> TokenStream {
    generated!(span => match #outcome {
        ::core::result::Result::Ok(__hetero_value) => __hetero_value,
        ::core::result::Result::Err(__hetero_fault) => break '__hetero_failed __hetero_fault,
    })
}

/// The same, and blames the expression at `span`.
fn or_fail_here(outcome: TokenStream, span: Span) -> TokenStream {
    let site = site(span, "");
    generated!(span => match #outcome {
        ::core::result::Result::Ok(__hetero_value) => __hetero_value,
        ::core::result::Result::Err(__hetero_fault) => {
            break '__hetero_failed ::hetero::__private::op::Fault::at(__hetero_fault, #site)
        }
    })
}

fn or_inferred(ty: &Option<Type>) -> TokenStream {
    ty.as_ref().map_or(quote!(_), ToTokens::to_token_stream)
}

fn expr(checked: &Expr) -> TokenStream {
    match checked {
        Expr::Value(checked) => value(checked),
        Expr::Block(checked) => block(checked),
        Expr::If { branches, otherwise } => {
            let tested = branches.iter().map(|(condition, then)| {
                let (span, condition, then) = (condition.span, value(condition), block(then));
                generated!(span => if #condition #then)
            });
            let all = tested.chain(otherwise.iter().map(block));
            generated!(Span::call_site() => #(#all)else*)
        }
        Expr::Match(matched, arms) => {
            let (span, matched, arms) = (matched.span, value(matched), arms.iter().map(arm));
            generated!(span => match #matched { #(#arms)* })
        }
        Expr::Loop { label, repetition, body } => {
            let (label, repeated) = (label.iter(), repeat(repetition, body));
            quote!(#(#label:)* #repeated)
        }
        Expr::Break(Jump { label, span }, result) => {
            let result = result.as_ref().map(value);
            generated!(*span => break #label #result)
        }
        Expr::Continue(Jump { label, span }) => generated!(*span => continue #label),
        Expr::Return(span, result) => {
            let result = result.as_deref().map_or(quote!(()), expr);
            generated!(*span => return ::core::result::Result::Ok(#result))
        }
        Expr::Assign { place: target, operator, value: right, span } => {
            let (slot, (setup, target), right) = (target.slot, place(target), value(right));
            let name = own_name("right", 0).into_token_stream();
            let new = match operator {
                Some(operator) => apply(*operator, &target, Some(name.clone()), *span),
                None => name.clone(),
            };
            generated!(*span => { let #name = #right; #setup #target = #slot.tie(#new); })
        }
        Expr::Panic { message, span } => {
            let site = site(*span, message);
            generated!(*span => break '__hetero_failed ::hetero::__private::op::Fault::assertion(#site))
        }
    }
}

fn block(block: &Block) -> TokenStream {
    let statements = block.statements.iter().map(|statement| match statement {
        Statement::Let { pattern, ty, value: initial, span } => {
            bind(pattern, ty, value(initial), *span)
        }
        Statement::Slots(group) => group.to_token_stream(),
        Statement::Declare(variable, ty) => declare(variable, ty),
        Statement::Expr(statement) => {
            let statement = expr(statement);
            generated!(block.span => #statement;)
        }
    });
    let tail = block.tail.as_deref().map(expr);
    generated!(block.span => { #(#statements)* #tail })
}

fn arm(arm: &Arm) -> TokenStream {
    let mut after = TokenStream::new();
    let (pattern, body) = (pattern(&arm.pattern, &mut after), expr(&arm.body));
    let guard = arm.guard.as_ref().map(|guard| {
        let condition = value(guard);
        generated!(guard.span => if { #after #condition })
    });
    generated!(Span::call_site() => #pattern #guard => { #after #body })
}

fn repeat(repetition: &Repetition, body: &Block) -> TokenStream {
    let (span, body) = (body.span, block(body));
    match repetition {
        Repetition::Forever => generated!(span => loop #body),
        Repetition::While(condition) => {
            let condition = value(condition);
            generated!(span => while #condition #body)
        }
        Repetition::For { pattern, item, items } => {
            let binding = bind(pattern, &None, generated!(span => #item.tie(__hetero_item)), span);
            let items = iterator(items);
            generated!(span => for __hetero_item in #items { #binding #body })
        }
    }
}

fn iterator(items: &Items) -> TokenStream {
    match items {
        Items::Array(array) => value(array),
        Items::Range { start, limits, end } => {
            let (span, integer) = (start.span, runtime("integer", start.span));
            let (start, end) = (value(start), value(end));
            generated!(span => #integer(#start) #limits #end)
        }
        Items::Reversed(items) => {
            let items = iterator(items);
            generated!(Span::call_site() => ::core::iter::Iterator::rev(#items))
        }
        Items::StepBy(items, step) => {
            let (span, items, step) = (step.span, iterator(items), value(step));
            let step = or_fail_here(generated!(span => ::hetero::__private::op::step(#step)), span);
            generated!(span => ::core::iter::Iterator::step_by(#items, #step))
        }
    }
}
