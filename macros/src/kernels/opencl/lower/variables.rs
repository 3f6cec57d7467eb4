//! Moves program-scope and `static` variables into one buffer.
//!
//! A declaration becomes an unused typedef, which keeps any struct that it defines. Its initial
//! value becomes a `constant` at program scope, which a kernel copies to the buffer before
//! the first launch.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Write;
use std::ops::Range;

use clang::{Entity, EntityKind, EntityVisitResult, EvaluationResult, Type, TypeKind};

use super::plan::EditPlan;
use crate::kernels::bind::signature::GLOBAL;
use crate::kernels::source::edits::{name_offset, span_of};
use crate::kernels::source::spelling::unqualified;

#[derive(Default)]
pub struct Variables<'tu> {
    /// The offset in the buffer of each variable.
    offsets: HashMap<Entity<'tu>, usize>,
    pub size: usize,
    /// Where the declarations start that have become typedefs. One may declare several variables.
    statements: HashSet<usize>,
    pub initial_values: Vec<InitialValue>,
}

/// Bytes to copy from a `constant` to the buffer.
pub struct InitialValue {
    pub constant: String,
    pub offset: usize,
    pub size: usize,
}

pub fn is_variable(declaration: Entity) -> bool {
    let is_global = |ty: Type| ty.get_canonical_type().get_address_space() == GLOBAL;
    declaration.get_kind() == EntityKind::VarDecl && declaration.get_type().is_some_and(is_global)
}

impl<'tu> Variables<'tu> {
    pub fn is_empty(&self) -> bool {
        self.offsets.is_empty()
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

impl<'tu> EditPlan<'_, 'tu> {
    pub fn reference(&mut self, expression: Entity<'tu>) {
        let Some(variable) = expression.get_reference().filter(|&it| is_variable(it)) else {
            return;
        };
        let (start, name) = (name_offset(expression), variable.get_name().unwrap_or_default());
        self.places.push(start);
        // A constant may be the length of an array, or the label of a case.
        if let Some(value) = self.integer_constant(variable, start) {
            return self.edits.replace(start..start + name.len(), value);
        }
        match self.variables.locate(variable) {
            Some((offset, ty)) => {
                let place = format!(
                    "(*(__typeof__({}) *)hetero_move(global, hetero_variables, {offset}))",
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
        if ["(unnamed", "(anonymous"].iter().any(|it| ty.get_display_name().contains(it)) {
            let brace = self.tokens.from(start).find(|(_, token)| *token == "{");
            match brace.filter(|(brace, _)| brace.start < at) {
                Some((brace, _)) => self.untagged.push(brace.start),
                None if is_first => self.refuse(variable, "this variable's type needs a `typedef`"),
                None => {}
            }
            return;
        }

        let size = ty.get_sizeof().unwrap_or(0);
        // These follow the enclosing function or declaration, where the types are known.
        let mut after = format!(
            " typedef char hetero_size_{at}[sizeof({}) == {size} ? 1 : -1];",
            ty.get_display_name()
        );
        // That type has clang's lengths, and the declaration has those of the device's macros.
        let has_length = self.tokens.from(at).nth(2).is_none_or(|(_, token)| token != "]");
        if let Some((end, _)) =
            self.tokens.from(span.end).find(|(_, it)| *it == ";").filter(|_| has_length)
        {
            let fits = format!("sizeof(hetero_was_{name}_{at}) == {size} ? 1 : -1");
            self.edits.insert(
                end.end,
                format!(" typedef char hetero_{name}_keeps_its_size_{at}[{fits}];"),
            );
        }
        let equals = self
            .tokens
            .from(at)
            .take_while(|(it, _)| it.end <= span.end)
            .find(|(_, token)| *token == "=");
        if let Some((equals, _)) = equals {
            let (value, constant) = (
                self.initial_value(variable, equals.end..span.end),
                format!("hetero_initial_{at}"),
            );
            self.edits.replace(equals.start..span.end, "");
            let plain = ty.get_display_name().replace("__global", "").replace("volatile ", "");
            let _ = write!(after, " constant __typeof__({plain}) {constant} = {value};");
            // Its uses have become clang's value, which a device's macros must not change.
            if let Some(folded) = self.integer_constant(variable, at) {
                let _ = write!(
                    after,
                    " enum {{ hetero_same_{at} = {constant} == {folded} }}; typedef char hetero_{name}_is_the_same_on_every_device_{at}[hetero_same_{at} ? 1 : -1];"
                );
            }
            self.variables.initial_values.push(InitialValue { constant, offset, size });
        }
        let end = span_of(item).end;
        let semicolon =
            self.tokens.from(end).find(|(_, token)| *token == ";").filter(|_| item == variable);
        self.edits.insert(semicolon.map_or(end, |(semicolon, _)| semicolon.end), after);
    }

    /// The tokens of `range` on one line, with integer constants filled in.
    fn initial_value(&mut self, variable: Entity<'tu>, range: Range<usize>) -> String {
        let is_pointer = |it: Type| it.get_canonical_type().get_kind() == TypeKind::Pointer;
        let (mut constants, mut is_known) =
            (BTreeMap::new(), !variable.get_type().is_some_and(is_pointer));
        variable.visit_children(|child, _| {
            let is_use =
                child.get_kind() == EntityKind::DeclRefExpr && range.contains(&name_offset(child));
            if let Some(named) = child.get_reference().filter(|&it| is_use && is_variable(it)) {
                let Range { start, end } = span_of(child);
                let value = self.integer_constant(named, start);
                is_known &= value.is_some();
                constants.extend(value.map(|value| (start, (end, value))));
            }
            EntityVisitResult::Recurse
        });
        if !is_known {
            self.refuse(
                variable,
                "an initial value that is an address, or names a variable, is not emulated",
            );
        }
        let (mut line, mut done) = (String::new(), range.start);
        for (start, (end, value)) in constants {
            line += &(self.tokens.line(done..start) + &value);
            done = end;
        }
        line + &self.tokens.line(done..range.end)
    }

    /// The value of a `const` integer that is named at `offset`, unless its address may be taken.
    fn integer_constant(&self, variable: Entity, offset: usize) -> Option<String> {
        let ty = variable
            .get_type()
            .filter(|it| it.is_const_qualified() && !it.is_volatile_qualified())?;
        let value = match variable.evaluate().filter(|_| self.tokens.before(offset) != "&")? {
            EvaluationResult::SignedInteger(value) => value as u64,
            EvaluationResult::UnsignedInteger(value) => value,
            _ => return None,
        };
        Some(format!("(({}){value}UL)", unqualified(ty)))
    }
}
