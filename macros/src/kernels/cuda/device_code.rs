//! Leaves of a source only what NVRTC compiles and the bound kernels need.
//!
//! Host functions and variables are blanked out. So is whatever has an error, as all does that uses
//! a missing header, unless device code needs it. Offsets stay the same throughout.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use clang::diagnostic::Severity;
use clang::source::SourceRange;
use clang::{Entity, EntityKind, TranslationUnit};

use super::statements::{Statement, Token, is_class, is_function, statements};
use crate::kernels::source::compiler::Compiler;
use crate::kernels::source::diagnostics;
use crate::kernels::source::edits::{Tokens, span};
use crate::kernels::source::lexer::{Directive, Lexed};

/// What to keep of a text.
pub struct Wanted<'a> {
    /// The kernels to leave out.
    pub skipped: &'a [String],
    /// Where hetero's own headers end.
    pub supplied_end: usize,
    /// Where the instances of templates start, which end the text.
    pub instances_start: usize,
}

pub struct DeviceCode<'tu> {
    pub text: String,
    pub unit: TranslationUnit<'tu>,
    /// The kernels that were left out.
    pub unbound: HashSet<String>,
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

/// An error, and its offset if it is in the text.
type Problem = (Option<usize>, String);

pub fn extract<'tu>(
    compiler: &Compiler<'tu>,
    original: &str,
    wanted: &Wanted,
) -> Result<DeviceCode<'tu>, String> {
    let directives = Lexed::new(compiler, original)?.directives;
    let (mut text, mut unbound, mut earliest) = (original.to_owned(), HashSet::new(), Vec::new());
    loop {
        let unit = compiler.parse(&text)?;
        let problems = problems(compiler, &unit, original);
        let tokens = tokens(compiler, &unit, &text, &directives)?;
        let sifter = Sifter { statements: statements(&unit, &tokens), directives: &directives, wanted };
        let cuts = sifter.cuts(&problems, &mut unbound, original)?;
        // A call of a host function is explained better while that is still there.
        let explain = |problem: &Problem| {
            earliest.iter().find(|it: &&Problem| it.0.is_some() && it.0 == problem.0).unwrap_or(problem).1.clone()
        };
        match (cuts.is_empty(), problems.is_empty()) {
            (true, true) => return Ok(DeviceCode { text, unit, unbound }),
            (true, false) => return Err(diagnostics::join(problems.iter().map(explain))),
            (false, _) => text = blank(text, &cuts, &directives),
        }
        earliest.extend(problems);
    }
}

fn problems(compiler: &Compiler, unit: &TranslationUnit, text: &str) -> Vec<Problem> {
    let main = unit.get_file(&compiler.main);
    let errors = unit.get_diagnostics().into_iter().filter(|it| it.get_severity() >= Severity::Error);
    // NVIDIA's compilers take `%laneid` in PTX, where clang wants `%%laneid`.
    let errors = errors.filter(|it| !it.get_text().starts_with("invalid % escape"));
    let describe = errors.map(|error| {
        let (location, message) = (error.get_location(), error.get_text());
        let place = location.get_expansion_location();
        ((place.file == main).then_some(place.offset as usize), diagnostics::at(location, text, &message))
    });
    describe.collect()
}

fn tokens<'a>(
    compiler: &Compiler,
    unit: &TranslationUnit,
    text: &'a str,
    directives: &[Directive],
) -> Result<Vec<Token<'a>>, String> {
    let file = unit.get_file(&compiler.main).ok_or("libclang lost the source")?;
    let [start, end] = [0, text.len()].map(|offset| file.get_offset_location(offset as u32));
    let mut is_hidden = vec![false; text.len()];
    let skipped = file.get_skipped_ranges().into_iter().map(span);
    for range in skipped.chain(directives.iter().map(|it| it.range.clone())) {
        is_hidden[range].fill(true);
    }
    let (all, mut lead) = (Tokens::new(Some(SourceRange::new(start, end)), text), 0);
    let with_leads =
        all.from(0).map(|(span, text)| Token { text, lead: std::mem::replace(&mut lead, span.end), span });
    Ok(with_leads.filter(|it| !is_hidden[it.span.start]).collect())
}

/// Directives stay, since they hold for what follows. Pragmas belong to the code around them.
fn blank(text: String, cuts: &[Range<usize>], directives: &[Directive]) -> String {
    let mut is_cut = vec![false; text.len()];
    cuts.iter().for_each(|cut| is_cut[cut.clone()].fill(true));
    let lasts = |it: &&Directive| it.name != "pragma" || it.words.first().is_some_and(|it| it == "pack");
    directives.iter().filter(lasts).for_each(|it| is_cut[it.range.clone()].fill(false));
    let bytes = text.bytes().zip(is_cut).map(|(it, is_cut)| if is_cut && it != b'\n' { b' ' } else { it });
    String::from_utf8_lossy(&Vec::from_iter(bytes)).into()
}

pub fn has_attribute(entity: &Entity, kind: EntityKind) -> bool {
    entity.get_children().iter().any(|it| it.get_kind() == kind)
}

pub fn is_template(function: &Entity) -> bool {
    function.get_kind() == EntityKind::FunctionTemplate || function.get_template().is_some()
}

struct Sifter<'a, 'tu> {
    statements: Vec<Statement<'a, 'tu>>,
    directives: &'a [Directive],
    wanted: &'a Wanted<'a>,
}

impl Sifter<'_, '_> {
    /// What to blank out next. `unbound` gains the names of kernels.
    fn cuts(
        &self,
        problems: &[Problem],
        unbound: &mut HashSet<String>,
        text: &str,
    ) -> Result<Vec<Range<usize>>, String> {
        let all = 0..self.statements.len();
        let holder = |at: usize| self.statements.iter().position(|it| it.range.contains(&at));
        let broken = HashSet::<_>::from_iter(problems.iter().filter_map(|it| holder(it.0?)));
        let range = |at: usize| self.statements[at].range.clone();
        let names = Vec::from_iter(self.statements.iter().map(names));

        // A source may have its own idea of `uint64_t`.
        let is_supplied = |at: usize| range(at).end <= self.wanted.supplied_end;
        let is_redefined = |&at: &usize| {
            let is_typedef = |at: usize| matches!(self.statements[at].words[0], "typedef" | "using");
            is_supplied(at) && is_typedef(at) && broken.iter().any(|&it| is_typedef(it) && names[it] == names[at])
        };
        let redefined = Vec::from_iter(all.clone().filter(is_redefined).map(range));
        if !redefined.is_empty() {
            return Ok(redefined);
        }

        unbound.extend(self.unbound_kernels());
        let roles = self.statements.iter().map(|it| self.role(it, unbound, text));
        let roles = roles.collect::<Result<Vec<_>, _>>()?;
        let with_role = |role| Vec::from_iter(all.clone().filter(|&at| roles[at] == role));
        let reach = |roots| self.reach(roots, &names, &roles);
        // Functions that no kernel calls are checked too.
        let of_unbound = reach(with_role(Role::Unbound));
        let is_root = |at: &usize| !of_unbound.contains(at) && class_of(&self.statements[*at]).is_none();
        let needed = reach(with_role(Role::Device).into_iter().filter(is_root).chain(with_role(Role::Bound)).collect());
        let is_cut = |at: &usize| {
            matches!(roles[*at], Role::Host | Role::Unbound) || broken.contains(at) && !needed.contains(at)
        };
        Ok(all.filter(is_cut).map(range).collect())
    }

    fn unbound_kernels(&self) -> impl Iterator<Item = String> {
        let instances = self.statements.iter().filter(|it| it.range.end > self.wanted.instances_start);
        let named = HashSet::<_>::from_iter(instances.flat_map(|it| self.words(it)));
        let entities = self.statements.iter().flat_map(|it| &it.entities);
        entities.filter(|it| has_attribute(it, EntityKind::CudaGlobalAttr)).filter_map(move |kernel| {
            let is_unused = |name: &String| is_template(kernel) && !named.contains(&**name);
            kernel.get_name().filter(|name| self.wanted.skipped.contains(name) || is_unused(name))
        })
    }

    fn role(&self, statement: &Statement, unbound: &HashSet<String>, text: &str) -> Result<Role, String> {
        let has = |word| statement.words.contains(&word);
        let of_entity = |entity: &Entity| {
            let marked = |kind| has_attribute(entity, kind);
            let is_variable = entity.get_kind() == EntityKind::VarDecl;
            let is_constant = entity.get_type().is_some_and(|it| it.get_canonical_type().is_const_qualified());
            let is_skipped = |name: String| unbound.contains(&name) && (is_template(entity) || self.wanted.skipped.contains(&name));
            use EntityKind::{CudaConstantAttr, CudaDeviceAttr, CudaGlobalAttr, CudaHostAttr, CudaSharedAttr};
            if marked(CudaGlobalAttr) {
                if entity.get_name().is_some_and(is_skipped) { Role::Unbound } else { Role::Bound }
            } else if [CudaDeviceAttr, CudaConstantAttr, CudaSharedAttr].into_iter().any(marked) {
                if marked(CudaHostAttr) { Role::Either } else { Role::Device }
            } else if is_function(entity) {
                let is_plain = matches!(statement.words[..], [.., "=", "default" | "delete"] | [.., "=", "default" | "delete", ";"]);
                let is_for_both = is_plain || self.head(statement).contains(&"constexpr");
                if is_for_both && !marked(CudaHostAttr) { Role::Either } else { Role::Host }
            } else if is_variable && !is_constant {
                Role::Host
            } else {
                Role::Either
            }
        };
        let roles = Vec::from_iter(statement.entities.iter().map(of_entity));
        let any = |role| roles.contains(&role);
        let has_host_function = || statement.entities.iter().zip(&roles).any(|(it, role)| *role == Role::Host && is_function(it));
        if (any(Role::Bound) || any(Role::Device)) && has_host_function() {
            let location = statement.entities[0].get_location().ok_or("libclang lost the source")?;
            let message = "one macro defines both host and device code here, which cannot be taken apart\n\
                help: put the host's part in `#ifndef __CUDACC_RTC__`";
            return Err(diagnostics::at(location, text, message));
        }
        Ok(if any(Role::Bound) || statement.range.end > self.wanted.instances_start {
            Role::Bound
        } else if any(Role::Unbound) {
            Role::Unbound
        } else if has("__global__") {
            // An explicit instantiation, or a kernel that clang could not read.
            let is_unbound = |word: &&str| unbound.contains(*word) || self.wanted.skipped.iter().any(|it| it == word);
            if self.head(statement).iter().any(is_unbound) { Role::Unbound } else { Role::Bound }
        } else if any(Role::Device) || roles.is_empty() && has("__device__") && !has("__host__") {
            Role::Device
        } else if any(Role::Host) && (has_host_function() || !statement.entities.iter().any(is_type)) {
            Role::Host
        } else {
            Role::Either
        })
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
            let is_used = |it: &&Directive| it.defined_macro().is_some_and(|name| all.contains(&**name));
            let words = self.directives.iter().filter(is_used).flat_map(|it| &it.words);
            let new = Vec::from_iter(words.map(String::as_str).filter(|it| !all.contains(it)));
            if new.is_empty() {
                return all.into_iter().collect();
            }
            all.extend(new);
        }
    }

    /// The `pending` statements, and all but the host's that declare a name which those mention.
    fn reach(&self, mut pending: Vec<usize>, names: &[Vec<String>], roles: &[Role]) -> HashSet<usize> {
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
        matches!(it.get_kind(), TemplateTypeParameter | NonTypeTemplateParameter | TemplateTemplateParameter)
    };
    match class {
        Some(class) => Vec::from_iter(class.get_name()),
        None => own.filter(|it| !is_parameter(it)).filter_map(|it| it.get_name()).collect(),
    }
}
