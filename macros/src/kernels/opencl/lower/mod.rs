//! Rewrites OpenCL C 2.0 for devices that lack pipes, program-scope variables or C11 atomics.
//!
//! The edits come from clang's syntax tree, and keep every line where it was. A macro that hides a
//! place to edit is first replaced by its expansion. The `.cl` files hold the rest.

mod plan;
mod variables;

use std::collections::BTreeSet;

use clang::TranslationUnit;

use super::appendix::MOVE_POINTER;
use crate::kernels::source::compiler::Compiler;
use crate::kernels::source::diagnostics;
use crate::kernels::source::edits::Edits;
use crate::kernels::source::flatten::FlatSource;
use crate::kernels::source::macros;
use plan::EditPlan;
pub use variables::InitialValue;

/// The prelude gives this macro another value than clang's header does.
const KEPT_WITHIN: [&str; 1] = ["CLK_NULL_RESERVE_ID"];

/// Every function gets these: its program's variables, and a word for a work-group to share.
pub const HIDDEN_PARAMETERS: &str = "global char *hetero_variables, local ulong *hetero_shared";
pub const HIDDEN_ARGUMENTS: &str = "hetero_variables, hetero_shared";

const PRELUDE: &str = concat!(
    "#line 1 \"hetero's fences\"\n",
    include_str!("fences.cl"),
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
pub struct LoweredForm {
    pub without: Vec<String>,
    pub has_variables: bool,
    /// An error says at which line lowering is impossible.
    pub outcome: Result<LoweredText, String>,
}

pub struct LoweredText {
    pub text: String,
    /// The bytes that the variables take.
    pub variables: usize,
    pub initial_values: Vec<InitialValue>,
}

/// Only the branches that clang takes are lowered, so there is a form for each combination of the
/// extensions that the source tests.
pub fn lower(compiler: &Compiler, unit: &TranslationUnit, flat: &FlatSource) -> Vec<LoweredForm> {
    let tested = tested_extensions(flat);
    let lower_without = |subset: usize| {
        let (mut without, mut settings) = (Vec::new(), String::new());
        for (index, name) in tested.iter().enumerate() {
            settings += &format!("#undef {name}\n");
            match subset >> index & 1 {
                0 => settings += &format!("#define {name} 1\n"),
                _ => without.push(name.to_string()),
            }
        }
        let text = settings + &flat.text;
        let mut has_variables = false;
        let mut lower = |unit: &TranslationUnit| {
            let plan = EditPlan::new(unit, &text);
            has_variables = !plan.variables.is_empty();
            rewrite(compiler, unit, plan, ROUNDS)
        };
        let outcome = match tested.is_empty() {
            true => lower(unit),
            false => checked(compiler, &text).and_then(|unit| lower(&unit)),
        };
        LoweredForm { without, has_variables, outcome }
    };
    (0..1 << tested.len()).map(lower_without).collect()
}

fn tested_extensions(flat: &FlatSource) -> Vec<&str> {
    let is_extension = |word: &&str| {
        ["cl_", "__opencl_c_"].iter().any(|start| word.starts_with(start))
            && !EMULATED.contains(word)
    };
    let mut names = Vec::from_iter(flat.tested.iter().map(String::as_str).filter(is_extension));
    // Sub-groups matter most, as they have pipe functions of their own.
    names.sort_by_key(|name| !name.ends_with("subgroups"));
    names.truncate(EXTENSIONS);
    names
}

fn rewrite(
    compiler: &Compiler,
    unit: &TranslationUnit,
    mut plan: EditPlan,
    rounds: usize,
) -> Result<LoweredText, String> {
    let text = plan.text;
    let hiding = macros::hiding(unit, &plan.places);
    let prepared = match hiding.first() {
        Some(first) if rounds == 0 => {
            return Err(diagnostics::at(first.get_start(), text, "this macro expands to itself"));
        }
        Some(_) => Some(macros::expand(compiler, unit, text, &hiding, &KEPT_WITHIN)?),
        None => (!plan.untagged.is_empty() && rounds > 0).then(|| with_tags(text, &plan.untagged)),
    };
    if let Some(text) = prepared {
        let unit = checked(compiler, &text)?;
        return rewrite(compiler, &unit, EditPlan::new(&unit, &text), rounds - 1);
    }
    plan.check()?;
    let features = EMULATED.map(|name| format!("#undef {name}\n#define {name} 1\n")).concat();
    let text = format!("{features}{MOVE_POINTER}{PRELUDE}{}", plan.edits.apply(text));
    // Whatever the edits did not foresee shows here, and not on a device.
    checked(compiler, &text)?;
    Ok(LoweredText {
        text,
        variables: plan.variables.size,
        initial_values: plan.variables.initial_values,
    })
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
    diagnostics::errors(&unit, text).map_or(Ok(unit), |(_, report)| Err(report))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use clang::EntityKind;

    use super::*;
    use crate::kernels::opencl::dialect::{Builtins, dialect};
    use crate::kernels::source::compiler::with_clang;
    use crate::kernels::source::edits::span_of;

    /// The statement that is the device-wide fence for a compiler with this standard and these macros.
    fn device_fence(standard: &str, driver: &str) -> String {
        let text = format!("{driver}\n{PRELUDE}");
        let find = |index: &clang::Index, headers: &Path| {
            let compiler = Compiler::new(
                index,
                Path::new("/"),
                dialect(headers, Builtins::Table, standard, &[]),
            );
            let unit = checked(&compiler, &text).unwrap();
            let functions = unit.get_entity().get_children();
            let function = functions.iter().find(|it| {
                it.get_kind() == EntityKind::FunctionDecl
                    && it.get_name().unwrap() == "hetero_fence_device"
            });
            let body = function.unwrap().get_children().pop().unwrap();
            text[span_of(body.get_child(0).unwrap())].to_owned()
        };
        with_clang(find).unwrap()
    }

    #[test]
    fn atomics_are_fenced_across_the_device_wherever_that_can_be_said() {
        let nvidia = "#define __NV_CL_C_VERSION 120";
        let minimal = "#undef __opencl_c_atomic_order_seq_cst";
        for (standard, driver, words) in [
            ("CL1.2", nvidia, "membar.gl"),
            ("CL3.0", nvidia, "membar.gl"),
            ("CL2.0", "", "memory_order_seq_cst, memory_scope_device"),
            ("CL3.0", minimal, "memory_order_acq_rel, memory_scope_device"),
            ("CL1.2", "", "mem_fence"),
        ] {
            let fence = device_fence(standard, driver);
            assert!(fence.contains(words), "{standard} with `{driver}`: {fence}");
        }
    }
}
