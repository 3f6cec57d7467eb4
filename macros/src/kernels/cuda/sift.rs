//! Which statements of a source go.
//!
//! Host functions and variables do. So does whatever has an error, as all does that uses a missing
//! header, unless device code needs it. Then the error is the user's to see.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use clang::{Entity, EntityKind};

use super::statements::{Statement, has_attribute, is_class, is_function, is_template, place};
use super::symbols::is_kernel;
use crate::kernels::source::lexer::Directive;

/// What to keep of a text.
pub struct Wanted<'a> {
    /// The kernels to leave out.
    pub skipped: &'a [String],
    /// The bytes of hetero's own headers, which start the text.
    pub supplied_len: usize,
    /// Those of the instances of templates, which end it.
    pub instances_len: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Bound,
    /// A kernel that is skipped, or a template without an instance.
    Unbound,
    /// A function or variable that only a device can use.
    Device,
    Host,
    /// A type, a constant, or a function for both sides.
    Either,
}

pub struct Sifter<'a, 'tu> {
    pub statements: Vec<Statement<'a, 'tu>>,
    pub directives: &'a [Directive],
    pub wanted: &'a Wanted<'a>,
    pub instances_start: usize,
}

impl Sifter<'_, '_> {
    /// What to blank out next, given the offsets of errors. `unbound` gains the names of kernels.
    pub fn cuts(
        &self,
        errors: impl Iterator<Item = usize>,
        unbound: &mut HashSet<String>,
    ) -> Vec<Range<usize>> {
        let all = 0..self.statements.len();
        let holder = |at: usize| self.statements.iter().position(|it| it.range.contains(&at));
        let broken = HashSet::<_>::from_iter(errors.filter_map(holder));
        let range = |at: usize| self.statements[at].range.clone();
        let names = Vec::from_iter(self.statements.iter().map(names));

        // A source may have its own idea of `uint64_t`.
        let is_supplied = |at: usize| range(at).end <= self.wanted.supplied_len;
        let is_redefined = |&at: &usize| {
            let is_typedef =
                |at: usize| matches!(self.statements[at].words[0], "typedef" | "using");
            is_supplied(at)
                && is_typedef(at)
                && broken.iter().any(|&it| is_typedef(it) && names[it] == names[at])
        };
        let redefined = Vec::from_iter(all.clone().filter(is_redefined).map(range));
        if !redefined.is_empty() {
            return redefined;
        }

        unbound.extend(self.unbound_kernels());
        let roles = Vec::from_iter(self.statements.iter().map(|it| self.role(it, unbound)));
        let with_role = |role| Vec::from_iter(all.clone().filter(|&at| roles[at] == role));
        let reach = |roots| self.reach(roots, &names, &roles);
        // Functions that no kernel calls are checked too.
        let of_unbound = reach(with_role(Role::Unbound));
        let is_root =
            |at: &usize| !of_unbound.contains(at) && class_of(&self.statements[*at]).is_none();
        // An operator is called by no name, and another overload might stand in for it.
        let is_operator = |at: &usize| {
            roles[*at] == Role::Either
                && self.head(&self.statements[*at]).contains(&"operator")
                && self.statements[*at].entities.iter().any(is_function)
        };
        let functions = with_role(Role::Device).into_iter().chain(all.clone().filter(is_operator));
        let needed = reach(functions.filter(is_root).chain(with_role(Role::Bound)).collect());
        let is_cut = |at: &usize| {
            matches!(roles[*at], Role::Host | Role::Unbound)
                || broken.contains(at) && !needed.contains(at)
        };
        all.filter(is_cut).map(range).collect()
    }

    fn unbound_kernels(&self) -> impl Iterator<Item = String> {
        let instances = self.statements.iter().filter(|it| it.range.end > self.instances_start);
        let named = HashSet::<_>::from_iter(instances.flat_map(|it| self.words(it)));
        let entities = self.statements.iter().flat_map(|it| &it.entities);
        entities.filter(|it| is_kernel(it)).filter_map(move |kernel| {
            let is_unused = |name: &String| is_template(kernel) && !named.contains(&**name);
            kernel.get_name().filter(|name| self.wanted.skipped.contains(name) || is_unused(name))
        })
    }

    /// The places of the statements in which one macro defines both host and device code.
    pub fn mixed(&self) -> Vec<usize> {
        let is_mixed = |statement: &&Statement| {
            let side = |entity| self.side(statement, entity);
            statement.entities.iter().any(|it| is_function(it) && side(it) == Role::Host)
                && statement.entities.iter().any(|it| side(it) != Role::Host)
        };
        let entities = self.statements.iter().filter(is_mixed).flat_map(|it| &it.entities);
        let mut places = Vec::from_iter(entities.filter_map(place));
        places.sort();
        places
    }

    /// The role of one of a statement's entities, if all kernels were bound.
    fn side(&self, statement: &Statement, entity: &Entity) -> Role {
        use EntityKind::{CudaConstantAttr, CudaDeviceAttr, CudaHostAttr, CudaSharedAttr, VarDecl};
        let marked = |kind| has_attribute(entity, kind);
        let is_constant =
            || entity.get_type().is_some_and(|it| it.get_canonical_type().is_const_qualified());
        if is_kernel(entity) {
            Role::Bound
        } else if [CudaDeviceAttr, CudaConstantAttr, CudaSharedAttr].into_iter().any(marked) {
            if marked(CudaHostAttr) { Role::Either } else { Role::Device }
        } else if is_function(entity) {
            let is_implied = entity.is_defaulted()
                || statement.words.ends_with(&["=", "delete"])
                || statement.words.ends_with(&["=", "delete", ";"]);
            let is_for_both = is_implied || self.head(statement).contains(&"constexpr");
            if is_for_both && !marked(CudaHostAttr) { Role::Either } else { Role::Host }
        } else if entity.get_kind() == VarDecl && !is_constant() {
            Role::Host
        } else {
            Role::Either
        }
    }

    fn role(&self, statement: &Statement, unbound: &HashSet<String>) -> Role {
        let Statement { entities, words, range } = statement;
        let is_skipped = |name: &str| self.wanted.skipped.iter().any(|it| it == name);
        let is_unbound = |kernel: &Entity| {
            let name = kernel.get_name().unwrap_or_default();
            is_skipped(&name) || is_template(kernel) && unbound.contains(&name)
        };
        let sides = Vec::from_iter(entities.iter().map(|it| self.side(statement, it)));
        let is_marked = |mark| entities.is_empty() && words.contains(&mark);
        if range.end > self.instances_start {
            Role::Bound
        } else if sides.contains(&Role::Bound) {
            if entities.iter().filter(|it| is_kernel(it)).all(is_unbound) {
                Role::Unbound
            } else {
                Role::Bound
            }
        } else if words.contains(&"__global__") {
            // An explicit instantiation, or a kernel that clang could not read.
            let is_unbound = |word: &&str| unbound.contains(*word) || is_skipped(word);
            if self.head(statement).iter().any(is_unbound) { Role::Unbound } else { Role::Bound }
        } else if sides.contains(&Role::Device) || is_marked("__device__") && !is_marked("__host__")
        {
            Role::Device
        } else if sides.contains(&Role::Host) && !entities.iter().any(is_type) {
            Role::Host
        } else {
            Role::Either
        }
    }

    /// The words in front of a function's body, with those of their macros.
    fn head<'a>(&'a self, statement: &'a Statement) -> Vec<&'a str> {
        self.expanded(statement.words.iter().copied().take_while(|it| *it != "{").collect())
    }

    fn words<'a>(&'a self, statement: &'a Statement) -> Vec<&'a str> {
        self.expanded(statement.words.clone())
    }

    fn expanded<'a>(&'a self, words: Vec<&'a str>) -> Vec<&'a str> {
        let mut all = HashSet::<_>::from_iter(words);
        loop {
            let is_used =
                |it: &&Directive| it.defined_macro().is_some_and(|name| all.contains(&**name));
            let words = self.directives.iter().filter(is_used).flat_map(|it| &it.words);
            let new = Vec::from_iter(words.map(String::as_str).filter(|it| !all.contains(it)));
            if new.is_empty() {
                return all.into_iter().collect();
            }
            all.extend(new);
        }
    }

    /// The `pending` statements, and all but the host's that declare a name which those mention.
    fn reach(
        &self,
        mut pending: Vec<usize>,
        names: &[Vec<String>],
        roles: &[Role],
    ) -> HashSet<usize> {
        let mut declaring = HashMap::<&str, Vec<usize>>::new();
        for (at, names) in names.iter().enumerate().filter(|(at, _)| roles[*at] != Role::Host) {
            names.iter().for_each(|name| declaring.entry(name).or_default().push(at));
        }
        let mut reached = HashSet::new();
        while let Some(at) = pending.pop() {
            if reached.insert(at) {
                let words = self.words(&self.statements[at]);
                pending.extend(words.into_iter().filter_map(|it| declaring.remove(it)).flatten());
            }
        }
        reached
    }
}

fn is_type(entity: &Entity) -> bool {
    is_class(entity) || entity.get_kind() == EntityKind::EnumDecl
}

fn class_of<'tu>(statement: &Statement<'_, 'tu>) -> Option<Entity<'tu>> {
    statement.entities.first()?.get_semantic_parent().filter(is_class)
}

/// The names by which other code can need a statement. A method is needed with its class, since
/// operators and constructors are called by no name.
fn names(statement: &Statement) -> Vec<String> {
    let class = class_of(statement).filter(|_| statement.entities.iter().any(is_function));
    let constants = statement.entities.iter().filter(|it| it.get_kind() == EntityKind::EnumDecl);
    let own = statement.entities.iter().copied().chain(constants.flat_map(Entity::get_children));
    let is_parameter = |it: &Entity| {
        use EntityKind::*;
        matches!(
            it.get_kind(),
            TemplateTypeParameter | NonTypeTemplateParameter | TemplateTemplateParameter
        )
    };
    match class {
        Some(class) => Vec::from_iter(class.get_name()),
        None => own.filter(|it| !is_parameter(it)).filter_map(|it| it.get_name()).collect(),
    }
}
