//! Keeps a user's source and the generated code out of each other's way.
//!
//! The lexer finds reserved names in every branch, and the syntax tree shows those that macros
//! paste together. What is pasted in a branch that only a device takes cannot be seen. So generated
//! kernels are named after a digest of the source, which the source cannot hold.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use clang::{Entity, EntityVisitResult, TranslationUnit};

use super::diagnostics;

const PREFIX: &str = "hetero_";
/// Intel's runtime calls functions with these attributes as it builds and frees a program.
pub const UNLAUNCHED: [&str; 4] =
    ["constructor", "__constructor__", "destructor", "__destructor__"];

pub fn check(name: &str, unlaunched: &[&str]) -> Result<(), String> {
    if name.starts_with(PREFIX) {
        Err(format!("`{name}` is reserved, as is every name that starts with `{PREFIX}`"))
    } else if unlaunched.contains(&name) {
        Err(format!("`{name}` is reserved, since as an attribute it runs code without a launch"))
    } else {
        Ok(())
    }
}

/// Checks the names that `unit` declares, and those that its functions are linked by.
pub fn check_declarations(unit: &TranslationUnit, text: &str) -> Result<(), String> {
    let check_one = |entity: Entity| {
        let symbol = entity.has_attributes().then(|| entity.get_mangled_name()).flatten();
        let problem =
            entity.get_name().iter().chain(&symbol).find_map(|it| check(it, &UNLAUNCHED).err())?;
        Some(diagnostics::at(entity.get_location()?, text, &problem))
    };
    let mut fault = None;
    unit.get_entity().visit_children(|entity, _| {
        if entity.is_expression() {
            return EntityVisitResult::Continue;
        }
        fault = entity.is_declaration().then(|| check_one(entity)).flatten();
        if fault.is_some() { EntityVisitResult::Break } else { EntityVisitResult::Recurse }
    });
    fault.map_or(Ok(()), Err)
}

/// What ends the name of each kernel that is generated for this source.
pub fn digest(text: &str, options: &[String]) -> String {
    format!("{:016x}", BuildHasherDefault::<DefaultHasher>::new().hash_one((text, options)))
}

/// What goes in front of a source that defines `macros`.
pub fn before_source(macros: &BTreeSet<String>) -> String {
    let saved = macros.iter().map(|name| format!("#pragma push_macro(\"{name}\")\n"));
    format!("#pragma GCC poison {}\n{}", UNLAUNCHED.join(" "), String::from_iter(saved))
}

/// Ends the source's `macros`, so that the code that follows means what it says. Those that stood
/// in for the driver's own give way to them again.
pub fn after_source<'a>(
    macros: &BTreeSet<String>,
    from_options: impl Iterator<Item = &'a str>,
) -> String {
    let restored =
        macros.iter().map(|name| format!("#undef {name}\n#pragma pop_macro(\"{name}\")\n"));
    restored.chain(from_options.map(|name| format!("#undef {name}\n"))).collect()
}
