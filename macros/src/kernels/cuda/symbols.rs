//! The kernels and variables of a program, and how C++ names their addresses.

use std::collections::HashSet;

use clang::{Entity, EntityKind, EntityVisitResult, StorageClass, Type};

use super::statements::{has_attribute, is_function, is_template, place};
use crate::kernels::source::edits::span_of;

/// A kernel or variable that gets a method.
pub struct Symbol<'tu> {
    pub entity: Entity<'tu>,
    /// That of the method.
    pub name: String,
    pub address: String,
}

pub fn is_kernel(entity: &Entity) -> bool {
    has_attribute(entity, EntityKind::CudaGlobalAttr)
}

/// The kernels that are no templates.
pub fn kernels<'tu>(declared: &[Entity<'tu>]) -> Vec<Symbol<'tu>> {
    let is_plain = |it: &&Entity| is_kernel(it) && it.is_definition() && !is_template(it);
    let kernels = Vec::from_iter(declared.iter().filter(is_plain).copied());
    let mut symbols = symbols(&kernels);
    for Symbol { entity, address, .. } in &mut symbols {
        let namesakes =
            declared.iter().filter(|it| is_function(it) && it.get_name() == entity.get_name());
        if namesakes
            .into_iter()
            .any(|it| it.get_canonical_entity() != entity.get_canonical_entity())
        {
            let types = parameter_types(*entity).into_iter().map(|it| it.get_display_name());
            let types = Vec::from_iter(types).join(", ").replace("(anonymous namespace)::", "");
            *address = format!("static_cast<void (*)({types})>({address})");
        }
    }
    symbols
}

/// The `__constant__` and `__device__` variables that the host may change.
pub fn variables<'tu>(declared: &[Entity<'tu>]) -> Vec<Symbol<'tu>> {
    let is_variable = |it: &&Entity| {
        it.get_kind() == EntityKind::VarDecl
            && it.is_definition()
            && [EntityKind::CudaConstantAttr, EntityKind::CudaDeviceAttr]
                .into_iter()
                .any(|kind| has_attribute(it, kind))
            && !has_attribute(it, EntityKind::CudaSharedAttr)
            && it.get_type().is_some_and(|it| !it.get_canonical_type().is_const_qualified())
    };
    symbols(&Vec::from_iter(declared.iter().filter(is_variable).copied()))
}

/// Each is named alone, unless another namespace has that name too.
fn symbols<'tu>(entities: &[Entity<'tu>]) -> Vec<Symbol<'tu>> {
    let paths = Vec::from_iter(entities.iter().map(|it| path(*it)));
    let symbol = |(&entity, path): (&Entity<'tu>, &Vec<String>)| {
        let is_ambiguous = paths.iter().any(|other| other != path && other.last() == path.last());
        let name = path[if is_ambiguous { 0 } else { path.len() - 1 }..].join("_");
        Symbol { entity, name, address: format!("&::{}", path.join("::")) }
    };
    entities.iter().zip(&paths).map(symbol).collect()
}

fn path(entity: Entity) -> Vec<String> {
    let around = std::iter::successors(entity.get_semantic_parent(), Entity::get_semantic_parent);
    let namespaces = around.filter(|it| it.get_kind() == EntityKind::Namespace);
    let mut path = Vec::from_iter(namespaces.filter_map(|it| it.get_name()));
    path.reverse();
    path.push(entity.get_name().unwrap_or_default());
    path
}

pub fn parameter_types(kernel: Entity) -> Vec<Type> {
    kernel
        .get_type()
        .and_then(|it| it.get_canonical_type().get_argument_types())
        .unwrap_or_default()
}

/// The function whose address a variable starts as.
pub fn pointee(variable: Entity) -> Option<Entity> {
    let mut found = None;
    variable.visit_children(|entity, _| {
        found = entity.get_reference().filter(|_| entity.get_kind() == EntityKind::DeclRefExpr);
        if found.is_some() { EntityVisitResult::Break } else { EntityVisitResult::Recurse }
    });
    found
}

/// Whether a kernel, or any function that it calls, has an `extern __shared__` array.
pub fn has_dynamic_shared(kernel: Entity, text: &str) -> bool {
    // Another card may take a branch that clang did not.
    let has_one_elsewhere = |function: Entity| {
        let body =
            text.get(span_of(function)).filter(|_| place(&function).is_some()).unwrap_or_default();
        body.contains("__CUDA_ARCH__") && body.contains("extern __shared__")
    };
    let (mut pending, mut seen) = (vec![kernel], HashSet::new());
    while let Some(entity) = pending.pop() {
        if entity.get_storage_class() == Some(StorageClass::Extern)
            && has_attribute(&entity, EntityKind::CudaSharedAttr)
        {
            return true;
        }
        let definition = entity.get_definition().unwrap_or(entity);
        if has_one_elsewhere(definition) {
            return true;
        }
        definition.visit_children(|part, _| {
            let used = part.get_reference().filter(|_| part.is_expression());
            pending.extend(used.filter(|it| seen.insert(*it)));
            EntityVisitResult::Recurse
        });
    }
    false
}
