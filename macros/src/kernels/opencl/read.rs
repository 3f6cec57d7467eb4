//! Reads a program with clang, into all that its bindings need.

use std::path::Path;

use clang::{Index, TranslationUnit};
use proc_macro2::Ident;
use syn::ext::IdentExt;

use super::dialect::{Builtins, dialect};
use super::{embed, lower};
use crate::errors::Errors;
use crate::kernels::arguments::Language;
use crate::kernels::bind::expand::Bindings;
use crate::kernels::bind::signature::{self, Kernel};
use crate::kernels::bind::types::TypeBinder;
use crate::kernels::inputs::Inputs;
use crate::kernels::source::compiler::{self, Compiler};
use crate::kernels::source::{diagnostics, reserved};

pub fn read(module: &Ident, inputs: &Inputs) -> syn::Result<Bindings> {
    compiler::with_clang(|index, headers| bindings(module, inputs, index, headers))
        .map_err(|it| inputs.error(it))?
}

/// Takes the source for the oldest OpenCL C that it is valid in, which most devices can run.
fn bindings(
    module: &Ident,
    inputs: &Inputs,
    index: &Index,
    headers: &Path,
) -> syn::Result<Bindings> {
    let (chosen, error) = (inputs.arguments.standard.as_deref(), |it| inputs.error(it));
    let mut fewest: Option<(usize, String)> = None;
    let standards = chosen.as_ref().map_or(&["CL1.2", "CL2.0"][..], std::slice::from_ref);
    let mut misses_builtins = false;
    for (standard, builtins) in
        standards.iter().flat_map(|it| [(it, Builtins::Table), (it, Builtins::Header)])
    {
        if builtins == Builtins::Header && !misses_builtins {
            continue;
        }
        let dialect = dialect(headers, builtins, standard, &inputs.arguments.options);
        let compiler = Compiler::new(index, &inputs.root, dialect);
        let mut flat = inputs.flatten(&compiler).map_err(error)?;
        flat.text.insert_str(0, &reserved::before_source(&flat.macros));
        let unit = compiler.parse(&flat.text).map_err(error)?;
        if let Some(errors) = diagnostics::errors(&unit, &flat.text) {
            misses_builtins = Builtins::are_missed_in(&errors.1);
            fewest = fewest.filter(|earlier| earlier.0 < errors.0).or(Some(errors));
            continue;
        }
        reserved::check_declarations(&unit, &flat.text).map_err(error)?;
        let (kernels, types) = bind(inputs, &unit, &flat.text)?;
        let lowerings = match *standard {
            "CL1.2" => Vec::new(),
            _ => lower::lower(&compiler, &unit, &flat),
        };
        let source = embed::source(module, inputs.arguments, &flat, &kernels, &lowerings);
        let (files, items, types) = (flat.files, types.items, types.idents);
        return Ok(Bindings { source, files, kernels, variables: Vec::new(), items, types });
    }
    Err(inputs.error(fewest.unwrap_or_default().1))
}

fn bind<'a, 'tu>(
    inputs: &Inputs<'a>,
    unit: &'tu TranslationUnit,
    text: &str,
) -> syn::Result<(Vec<Kernel>, TypeBinder<'a, 'tu>)> {
    let top_level = unit.get_entity().get_children();
    let (mut types, mut errors) =
        (TypeBinder::new(Language::OpenCl, &top_level, inputs.shared), Errors::default());
    let (mut kernels, mut skip) = (Vec::new(), inputs.arguments.skip.clone());
    for function in top_level.iter().copied().filter(signature::is_kernel) {
        let name = function.get_name().unwrap_or_default();
        if skip.extract_if(.., |skipped| skipped.unraw() == name).count() == 0 {
            match signature::kernel(function, &mut types, text) {
                Ok(kernel) => kernels.push(kernel),
                Err(message) => errors.push(inputs.error(message)),
            }
        }
    }
    skip.iter().for_each(|name| errors.add(name, format!("the source has no kernel `{name}`")));
    errors.finish().map(|()| (kernels, types))
}
