//! Rewrites OpenCL C 2.0 for devices that lack pipes, program-scope variables or C11 atomics.
//!
//! The edits come from clang's syntax tree, and keep every line where it was. A macro that hides a
//! place to edit is first replaced by its expansion. `pipes.cl` and `atomics.cl` hold the rest.

mod edits;
mod macros;
mod plan;
mod variables;

use std::collections::BTreeSet;

use clang::TranslationUnit;

use crate::kernels::source::compiler::{self, Compiler};
use edits::Edits;
use plan::Plan;

/// Every function gets these: its program's variables, and a word for a work-group to share.
pub const HIDDEN_PARAMETERS: &str = "global char *hetero_variables, local ulong *hetero_shared";
pub const HIDDEN_ARGUMENTS: &str = "hetero_variables, hetero_shared";

const PRELUDE: &str = concat!(
    "#line 1 \"hetero's atomics\"\n",
    include_str!("atomics.cl"),
    "#line 1 \"hetero's pipes\"\n",
    include_str!("pipes.cl")
);
/// How often an expansion may uncover another macro that needs expanding.
const ROUNDS: usize = 8;

/// How many extensions can choose among forms. Each doubles their number.
const EXTENSIONS: usize = 3;
/// The features that every lowered program has.
const EMULATED: [&str; 2] = ["__opencl_c_pipes", "__opencl_c_program_scope_global_variables"];

/// The program for devices that lack some extensions.
pub struct Lowering {
    pub without: Vec<String>,
    pub has_variables: bool,
    /// An error says at which line lowering is impossible.
    pub outcome: Result<Lowered, String>,
}

pub struct Lowered {
    pub text: String,
    /// The bytes that the variables take.
    pub variables: usize,
}

/// Only the branches that clang takes are lowered, so there is a form for each combination of the
/// extensions that the source tests.
pub fn lower(compiler: &Compiler, unit: &TranslationUnit, text: &str) -> Vec<Lowering> {
    let tested = tested_extensions(text);
    let lower_without = |subset: usize| {
        let (mut without, mut settings) = (Vec::new(), String::new());
        for (index, name) in tested.iter().enumerate() {
            settings += &format!("#undef {name}\n");
            match subset >> index & 1 {
                0 => settings += &format!("#define {name} 1\n"),
                _ => without.push(name.to_string()),
            }
        }
        let text = settings + text;
        let mut has_variables = false;
        let mut lower = |unit: &TranslationUnit| {
            let plan = Plan::new(unit, &text);
            has_variables = !plan.variables.is_empty();
            rewrite(compiler, unit, plan, ROUNDS)
        };
        let outcome = match tested.is_empty() {
            true => lower(unit),
            false => checked(compiler, &text).and_then(|unit| lower(&unit)),
        };
        Lowering { without, has_variables, outcome }
    };
    (0..1 << tested.len()).map(lower_without).collect()
}

fn tested_extensions(text: &str) -> Vec<&str> {
    let directives = text.lines().filter_map(|line| line.trim_start().strip_prefix('#'));
    let conditions =
        directives.filter(|it| ["if", "elif"].iter().any(|word| it.trim_start().starts_with(word)));
    let words = conditions.flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let is_extension = |word: &&str| {
        ["cl_", "__opencl_c_"].iter().any(|start| word.starts_with(start))
            && !EMULATED.contains(word)
    };
    let mut names = Vec::from_iter(BTreeSet::from_iter(words.filter(is_extension)));
    // Sub-groups matter most, as they have pipe functions of their own.
    names.sort_by_key(|name| !name.ends_with("subgroups"));
    names.truncate(EXTENSIONS);
    names
}

fn rewrite(
    compiler: &Compiler,
    unit: &TranslationUnit,
    mut plan: Plan,
    rounds: usize,
) -> Result<Lowered, String> {
    let text = plan.text;
    let hiding = macros::hiding(unit, &plan.places);
    let prepared = match hiding.first() {
        Some(first) if rounds == 0 => {
            return Err(compiler::at(first.get_start(), text, "this macro expands to itself"));
        }
        Some(_) => Some(macros::expand(compiler, text, &hiding)?),
        None => (!plan.untagged.is_empty() && rounds > 0).then(|| with_tags(text, &plan.untagged)),
    };
    if let Some(text) = prepared {
        let unit = checked(compiler, &text)?;
        return rewrite(compiler, &unit, Plan::new(&unit, &text), rounds - 1);
    }
    let (initializer, variables) = plan.finish()?;
    let features = EMULATED.map(|name| format!("#undef {name}\n#define {name} 1\n")).concat();
    let text = format!(
        "{features}{PRELUDE}{}\n#line 1 \"hetero's variables\"\n{initializer}",
        plan.edits.apply(text)
    );
    // Whatever the edits did not foresee shows here, and not on a device.
    checked(compiler, &text)?;
    Ok(Lowered { text, variables })
}

fn with_tags(text: &str, braces: &[usize]) -> String {
    let mut edits = Edits::default();
    for &brace in BTreeSet::from_iter(braces) {
        edits.insert(brace, format!(" hetero_tag_{brace} "));
    }
    edits.apply(text)
}

fn checked<'a>(compiler: &Compiler<'a>, text: &str) -> Result<TranslationUnit<'a>, String> {
    let unit = compiler.parse(text)?;
    compiler::errors(&unit, text).map_or(Ok(unit), |(_, report)| Err(report))
}
