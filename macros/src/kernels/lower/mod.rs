//! Rewrites OpenCL C 2.0 for devices that lack pipes, program-scope variables or C11 atomics.
//!
//! The edits come from clang's syntax tree, and keep every line where it was. A macro that hides a
//! place to edit is first replaced by its expansion. `pipes.cl` and `atomics.cl` hold the rest.

mod edits;
mod macros;
mod plan;
mod variables;

use clang::TranslationUnit;

use super::compiler::{self, Compiler};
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

pub struct Lowering {
    pub has_variables: bool,
    /// An error says at which line lowering is impossible.
    pub outcome: Result<Lowered, String>,
}

pub struct Lowered {
    pub text: String,
    /// The bytes that the variables take.
    pub variables: usize,
}

pub fn lower(compiler: &Compiler, unit: &TranslationUnit, text: &str) -> Lowering {
    let has_variables = !Plan::new(unit, text).variables.is_empty();
    Lowering { has_variables, outcome: rewrite(compiler, unit, text, ROUNDS) }
}

fn rewrite(
    compiler: &Compiler,
    unit: &TranslationUnit,
    text: &str,
    rounds: usize,
) -> Result<Lowered, String> {
    let mut plan = Plan::new(unit, text);
    let hiding = macros::hiding(unit, &plan.places);
    if let Some(first) = hiding.first() {
        if rounds == 0 {
            return Err(compiler::at(first.get_start(), text, "this macro expands to itself"));
        }
        let expanded = macros::expand(compiler, text, &hiding)?;
        let unit = checked(compiler, &expanded)?;
        return rewrite(compiler, &unit, &expanded, rounds - 1);
    }
    let (initializer, variables) = plan.finish()?;
    let text = format!(
        "{PRELUDE}{}\n#line 1 \"hetero's variables\"\n{initializer}",
        plan.edits.apply(text)
    );
    // Whatever the edits did not foresee shows here, and not on a device.
    checked(compiler, &text)?;
    Ok(Lowered { text, variables })
}

fn checked<'a>(compiler: &Compiler<'a>, text: &str) -> Result<TranslationUnit<'a>, String> {
    let unit = compiler.parse(text)?;
    let errors = compiler::errors(&unit, text);
    if errors.is_empty() { Ok(unit) } else { Err(compiler::join(&errors)) }
}
