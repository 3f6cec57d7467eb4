//! Moves program-scope and `static` variables into one buffer.
//!
//! A declaration becomes an unused typedef, which keeps any struct that it defines. Its initial
//! value becomes a `constant` at program scope, which a kernel copies to the buffer at `load`.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use clang::{Entity, EntityKind, EntityVisitResult, Type, TypeKind};

use super::edits::{name_offset, span_of};
use super::plan::Plan;
use crate::kernels::signature::GLOBAL;

#[derive(Default)]
pub struct Variables<'tu> {
    /// The offset in the buffer of each variable.
    offsets: HashMap<Entity<'tu>, usize>,
    size: usize,
    /// Where the declarations start that have become typedefs. One may declare several variables.
    statements: HashSet<usize>,
    /// The body of the kernel that sets the initial values.
    copies: String,
}

pub fn is_variable(declaration: Entity) -> bool {
    let is_global = |ty: Type| ty.get_canonical_type().get_address_space() == GLOBAL;
    declaration.get_kind() == EntityKind::VarDecl && declaration.get_type().is_some_and(is_global)
}

impl<'tu> Variables<'tu> {
    pub fn is_empty(&self) -> bool {
        self.offsets.is_empty()
    }

    pub fn initializer(&self) -> (String, usize) {
        let kernel = format!(
            "kernel void hetero_initialize(global char *hetero_variables) {{\n{}}}\n",
            self.copies
        );
        (if self.copies.is_empty() { String::new() } else { kernel }, self.size)
    }

    /// The variable's offset and type, or `None` if its size is unknown.
    fn locate(&mut self, variable: Entity<'tu>) -> Option<(usize, Type<'tu>)> {
        let ty = variable.get_definition().unwrap_or(variable).get_type()?;
        let (size, align) = (ty.get_sizeof().ok()?, ty.get_alignof().ok()?);
        let offset = *self.offsets.entry(variable.get_canonical_entity()).or_insert_with(|| {
            // An attribute on the variable may ask for more than its type does.
            let offset = self.size.next_multiple_of(if variable.has_attributes() {
                align.max(128)
            } else {
                align
            });
            self.size = offset + size;
            offset
        });
        Some((offset, ty))
    }
}

impl<'tu> Plan<'_, 'tu> {
    pub fn reference(&mut self, expression: Entity<'tu>) {
        let Some(variable) = expression.get_reference().filter(|&it| is_variable(it)) else {
            return;
        };
        let (start, name) = (name_offset(expression), variable.get_name().unwrap_or_default());
        self.places.push(start);
        match self.variables.locate(variable) {
            Some((offset, ty)) => {
                let place = format!(
                    "(*(__typeof__({}) *)(hetero_variables + {offset}))",
                    ty.get_display_name()
                );
                self.edits.replace(start..start + name.len(), place);
            }
            None => self.refuse(expression, "the size of this variable is not known"),
        }
    }

    /// `item` is the top-level declaration that holds it.
    pub fn variable(&mut self, variable: Entity<'tu>, item: Entity<'tu>) {
        let (span, at, name) =
            (span_of(variable), name_offset(variable), variable.get_name().unwrap_or_default());
        // Of several variables in one declaration, the later ones start with it or after a comma.
        let is_first =
            self.tokens.before(span.start) != "," && self.variables.statements.insert(span.start);
        let start = span.start;
        // A macro among the specifiers could stand for `static`.
        self.places
            .extend(self.tokens.from(start).map(|(it, _)| it.start).take_while(|&it| it <= at));
        if is_first {
            self.edits.insert(start, "typedef ");
            let specifiers = self.tokens.from(start).take_while(|(it, _)| it.start < at);
            for (storage, _) in
                specifiers.filter(|(_, token)| matches!(*token, "static" | "extern"))
            {
                self.edits.replace(storage, "");
            }
        }
        self.edits.replace(at..at + name.len(), format!("hetero_was_{name}_{at}"));
        let Some((offset, ty)) = self.variables.locate(variable) else { return };
        if ty.get_display_name().contains("(unnamed")
            || ty.get_display_name().contains("(anonymous")
        {
            return self.refuse(variable, "this variable's type needs a name: give it a `typedef`");
        }

        let size = ty.get_sizeof().unwrap_or(0);
        // These follow the enclosing function or declaration, where the types are known.
        let mut after = format!(
            " typedef char hetero_size_{at}[sizeof({}) == {size} ? 1 : -1];",
            ty.get_display_name()
        );
        let equals = self
            .tokens
            .from(at)
            .take_while(|(it, _)| it.end <= span.end)
            .find(|(_, token)| *token == "=");
        if let Some((equals, _)) = equals {
            self.check_initial_value(variable, ty);
            let (value, constant) =
                (self.tokens.line(equals.end..span.end), format!("hetero_initial_{at}"));
            self.edits.replace(equals.start..span.end, "");
            let plain = ty.get_display_name().replace("__global", "").replace("volatile ", "");
            let _ = write!(after, " constant __typeof__({plain}) {constant} = {value};");
            let _ = writeln!(
                self.variables.copies,
                "for (ulong i = 0; i < {size}; i++) hetero_variables[{offset} + i] = ((constant char *)&{constant})[i];"
            );
        }
        let end = span_of(item).end;
        let semicolon =
            self.tokens.from(end).find(|(_, token)| *token == ";").filter(|_| item == variable);
        self.edits.insert(semicolon.map_or(end, |(semicolon, _)| semicolon.end), after);
    }

    fn check_initial_value(&mut self, variable: Entity<'tu>, ty: Type) {
        let mut names_variable = false;
        variable.visit_children(|child, _| {
            names_variable |= child.get_kind() == EntityKind::DeclRefExpr
                && child.get_reference().is_some_and(is_variable);
            EntityVisitResult::Recurse
        });
        if names_variable || ty.get_canonical_type().get_kind() == TypeKind::Pointer {
            self.refuse(
                variable,
                "an initial value that is an address, or names a variable, is not emulated",
            );
        }
    }
}
