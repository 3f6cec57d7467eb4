//! Walks a program's syntax tree, and notes the edits that lower it.

use clang::source::SourceRange;
use clang::{Entity, EntityKind, TranslationUnit, TypeKind};

use super::variables::{Variables, is_variable};
use super::{HIDDEN_ARGUMENTS, HIDDEN_PARAMETERS};
use crate::kernels::source::diagnostics;
use crate::kernels::source::edits::{Edits, Tokens, name_offset, span_of};
use crate::kernels::source::spelling::{is_write_end, packet_name};

pub struct EditPlan<'a, 'tu> {
    pub text: &'a str,
    pub tokens: Tokens<'a>,
    /// Valid only if no macro hides one of the `places`.
    pub edits: Edits,
    /// The offsets of all tokens that the edits depend on, in order.
    pub places: Vec<usize>,
    pub variables: Variables<'tu>,
    /// The opening braces of variables' types that need a tag before they can be named.
    pub untagged: Vec<usize>,
    refusals: Vec<String>,
}

impl<'a, 'tu> EditPlan<'a, 'tu> {
    pub fn new(unit: &'tu TranslationUnit, text: &'a str) -> Self {
        let root = unit.get_entity();
        let file = root.get_name().and_then(|path| unit.get_file(path));
        let whole = file.map(|it| {
            SourceRange::new(it.get_offset_location(0), it.get_offset_location(text.len() as u32))
        });
        let (edits, places, variables, untagged, refusals) = Default::default();
        let mut plan = Self {
            text,
            tokens: Tokens::new(whole, text),
            edits,
            places,
            variables,
            untagged,
            refusals,
        };
        let is_written_here = |it: &Entity| {
            it.get_location().is_some_and(|it| it.get_expansion_location().file == file)
        };
        for item in
            root.get_children().into_iter().filter(|it| it.is_declaration() && is_written_here(it))
        {
            plan.visit(item, item);
        }
        plan.places.sort_unstable();
        plan
    }

    /// An error lists all that cannot be lowered.
    pub fn check(&mut self) -> Result<(), String> {
        if self.refusals.is_empty() {
            Ok(())
        } else {
            Err(diagnostics::join(self.refusals.drain(..)))
        }
    }

    pub fn refuse(&mut self, entity: Entity, problem: &str) {
        self.refusals.extend(
            entity.get_location().map(|location| diagnostics::at(location, self.text, problem)),
        );
    }

    /// `item` is the top-level declaration that holds `entity`.
    fn visit(&mut self, entity: Entity<'tu>, item: Entity<'tu>) {
        match entity.get_kind() {
            EntityKind::FunctionDecl => self.function(entity),
            EntityKind::TypedefDecl => self.pipe_typedef(entity),
            EntityKind::VarDecl if is_variable(entity) => self.variable(entity, item),
            EntityKind::DeclRefExpr => self.reference(entity),
            EntityKind::CallExpr => self.call(entity),
            EntityKind::BlockExpr => {
                return self.refuse(entity, "blocks and device-side enqueue are not emulated");
            }
            _ => {}
        }
        entity.get_children().into_iter().for_each(|child| self.visit(child, item));
    }

    /// Turns pipes into pointers, and adds the hidden parameters.
    fn function(&mut self, function: Entity<'tu>) {
        if !is_ours(function) {
            return;
        }
        let (parameters, list) =
            (function.get_arguments().unwrap_or_default(), self.tokens.list(name_offset(function)));
        self.places.push(name_offset(function));
        for (index, &parameter) in parameters.iter().enumerate() {
            let Some(pipe) = parameter
                .get_type()
                .filter(|it| it.get_canonical_type().get_kind() == TypeKind::Pipe)
            else {
                continue;
            };
            self.places.push(name_offset(parameter));
            // One that is declared through a typedef changes with the typedef.
            let is_spelled_out = pipe.get_kind() == TypeKind::Pipe;
            match list.get(index).filter(|_| list.len() == parameters.len()) {
                Some(range) if is_spelled_out => {
                    let name = parameter.get_name().unwrap_or_default();
                    self.edits
                        .replace(range.clone(), format!("global {} *{name}", packet_name(pipe)));
                }
                Some(_) => {}
                None => self.places.extend(parameters.iter().map(|&it| name_offset(it))),
            }
        }
        match list.last() {
            Some(nothing) if parameters.is_empty() => {
                self.edits.replace(nothing.clone(), HIDDEN_PARAMETERS);
            }
            Some(last) => self.edits.insert(last.end, format!(", {HIDDEN_PARAMETERS}")),
            None => self.refuse(function, "this function has no parameter list to add to"),
        }
    }

    fn pipe_typedef(&mut self, typedef: Entity<'tu>) {
        if let Some(pipe) =
            typedef.get_typedef_underlying_type().filter(|it| it.get_kind() == TypeKind::Pipe)
        {
            let (span, name) = (span_of(typedef), typedef.get_name().unwrap_or_default());
            self.places.extend([span.start, name_offset(typedef)]);
            self.edits.replace(span, format!("typedef global {} *{name}", packet_name(pipe)));
        }
    }

    fn call(&mut self, call: Entity<'tu>) {
        let Some(callee) =
            call.get_reference().filter(|it| it.get_kind() == EntityKind::FunctionDecl)
        else {
            return;
        };
        let (arguments, span) = (call.get_arguments().unwrap_or_default(), span_of(call));
        let first = arguments.first().and_then(Entity::get_type).map(|it| it.get_canonical_type());
        let close = span.end.saturating_sub(1);
        if is_ours(callee) {
            self.places.extend([span.start, close]);
            self.edits.insert(
                close,
                format!("{}{HIDDEN_ARGUMENTS}", if arguments.is_empty() { "" } else { ", " }),
            );
        } else if let Some(pipe) = first.filter(|it| it.get_kind() == TypeKind::Pipe) {
            // The built-ins become macros, so their arguments get parentheses.
            self.places.extend([span.start, close]);
            let list = self.tokens.list(span.start);
            if list.len() != arguments.len() {
                self.places.extend(arguments.iter().map(|&it| span_of(it).start));
            }
            let name = callee.get_name().unwrap_or_default();
            let form = match name.as_str() {
                "get_pipe_num_packets" if is_write_end(pipe) => "writer".into(),
                "get_pipe_num_packets" => "reader".into(),
                _ => arguments.len().to_string(),
            };
            self.edits
                .replace(span.start..span.start + name.len(), format!("hetero_{name}_{form}"));
            for argument in list {
                self.edits.insert(argument.start, "(");
                self.edits.insert(argument.end, ")");
            }
        }
    }
}

/// Whether the program itself defines the function.
fn is_ours(function: Entity) -> bool {
    function.get_definition().is_some_and(|definition| !definition.is_in_system_header())
}
