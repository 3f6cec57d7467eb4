//! Reads a CUDA program with clang, into all that its bindings need.

use std::fmt::Write;

use clang::{Entity, EntityKind, Index, TypeKind};
use proc_macro2::Ident;
use quote::quote;
use syn::ext::IdentExt;

use super::checks::checks;
use super::device_code::{self, DeviceCode};
use super::headers;
use super::sift::Wanted;
use super::statements::{declarations, has_attribute};
use super::symbols::{self, Symbol};
use crate::errors::Errors;
use crate::kernels::arguments::{Instance, Language};
use crate::kernels::bind::attributes::docs;
use crate::kernels::bind::expand::{Bindings, Variable};
use crate::kernels::bind::signature::{self, Access, Kernel, Parameter, ParameterKind};
use crate::kernels::bind::types::TypeBinder;
use crate::kernels::inputs::Inputs;
use crate::kernels::source::compiler::{self, Compiler};
use crate::kernels::source::flatten::{FlatSource, Missing};

/// With a number, the variable that holds the address of an instance.
const INSTANCE: &str = "hetero_instance_";

pub fn read(module: &Ident, inputs: &Inputs) -> syn::Result<Bindings> {
    if let Some(at) = inputs.dirs.iter().position(|it| headers::is_toolkit(it)) {
        let message = "a toolkit's headers are not read: what device code may use is built in";
        return Err(syn::Error::new_spanned(&inputs.arguments.include[at], message));
    }
    compiler::with_clang(|index, _| bindings(module, inputs, index))
        .map_err(|it| inputs.error(it))?
}

fn bindings(module: &Ident, inputs: &Inputs, index: &Index) -> syn::Result<Bindings> {
    let (arguments, error) = (inputs.arguments, |it| inputs.error(it));
    let compiler = Compiler::new(index, &inputs.root, headers::dialect(&arguments.options));
    let FlatSource { text, files, missing, tested, .. } =
        inputs.flatten(&compiler).map_err(error)?;
    let supplied =
        headers::supplied(&missing, &inputs.declarations()) + &headers::without_guards(&tested);
    let address = |(number, it): (usize, &Instance)| {
        format!("constexpr auto {INSTANCE}{number} = &{};\n", it.template.value())
    };
    let addresses = String::from_iter(arguments.instances.iter().enumerate().map(address));
    let text = format!("{supplied}{text}\n#line 1 \"<instances>\"\n{addresses}");
    let skipped = Vec::from_iter(arguments.skip.iter().map(|it| it.unraw().to_string()));
    let wanted =
        Wanted { skipped: &skipped, supplied_len: supplied.len(), instances_len: addresses.len() };
    let device = device_code::extract(&compiler, &text, &wanted)
        .map_err(|it| error(with_missing(it, &missing)))?;

    let (declared, mut errors) = (declarations(&device.unit), Errors::default());
    for (name, _) in
        arguments.skip.iter().zip(&skipped).filter(|(_, it)| !device.unbound.contains(*it))
    {
        errors.add(name, format!("the source has no kernel `{name}`"));
    }
    let mut symbols = symbols::kernels(&declared);
    symbols.extend(instances(&arguments.instances, &declared, &mut errors));
    if symbols.is_empty()
        && skipped.is_empty()
        && arguments.instances.is_empty()
        && let Some(template) = device.unbound.iter().min()
    {
        errors.push(error(format!(
            "the source's kernels are all templates\nhelp: name what to bind, as in `instances(name = \"{template}<float>\")`"
        )));
    }
    let mut types = TypeBinder::new(Language::Cuda, &declared, inputs.shared);
    let bound = symbols.iter().map(|it| kernel(it, &mut types, &device));
    let kernels =
        Vec::from_iter(bound.filter_map(|it| it.map_err(|it| errors.push(error(it))).ok()));
    errors.finish()?;
    let bound = symbols::variables(&declared)
        .into_iter()
        .filter_map(|it| Some((variable(&it, &mut types)?, it)));
    let (variables, variable_symbols): (Vec<_>, Vec<_>) = bound.unzip();

    let lines = Vec::from_iter(
        device.text[..device.text.len() - wanted.instances_len].lines().map(str::trim_end),
    );
    let code = lines.join("\n") + &checks(&symbols, &variable_symbols);
    let addresses = symbols.iter().chain(&variable_symbols).map(|it| &it.address);
    let (name, options, names) =
        (module.to_string(), &arguments.options, signature::names(&kernels));
    let macros = arguments.macro_rules();
    let source = quote! {
        ::hetero::__private::CudaSource {
            name: #name,
            code: #code,
            // What is left without a mark, such as a `constexpr` function, is for both sides.
            options: &["--device-as-default-execution-space", #(#options),*],
            macros: #macros,
            kernels: #names,
            addresses: &[#(#addresses),*],
        }
    };
    Ok(Bindings { source, files, kernels, variables, items: types.items, types: types.idents })
}

fn with_missing(mut errors: String, missing: &[Missing]) -> String {
    let names =
        Vec::from_iter(missing.iter().map(|it| &*it.name).filter(|it| !headers::is_supplied(it)));
    if !names.is_empty() {
        let _ = write!(
            errors,
            "\nnote: these headers were not found, and are left out: {}",
            names.join(", ")
        );
    }
    errors
}

fn instances<'tu>(
    wanted: &[Instance],
    declared: &[Entity<'tu>],
    errors: &mut Errors,
) -> Vec<Symbol<'tu>> {
    let find = |(number, Instance { name, template }): (usize, &Instance)| {
        let variable =
            declared.iter().find(|it| it.get_name() == Some(format!("{INSTANCE}{number}")));
        let Some(entity) = variable.and_then(|it| symbols::pointee(*it)).filter(symbols::is_kernel)
        else {
            errors.add(template, "this is not a `__global__` function");
            return None;
        };
        Some(Symbol {
            entity,
            name: name.unraw().to_string(),
            address: format!("&{}", template.value()),
        })
    };
    wanted.iter().enumerate().filter_map(find).collect()
}

fn kernel<'tu>(
    symbol: &Symbol<'tu>,
    types: &mut TypeBinder<'_, 'tu>,
    device: &DeviceCode,
) -> Result<Kernel, String> {
    let mut kernel = Kernel {
        name: symbol.name.clone(),
        ..signature::kernel(symbol.entity, types, &device.text)?
    };
    if symbols::has_dynamic_shared(symbol.entity, &device.text) {
        let kind = ParameterKind::Pointer {
            access: Access::Local,
            qualifiers: String::new(),
            element: None,
        };
        kernel.parameters.push(Parameter { name: "shared".into(), kind });
    }
    Ok(kernel)
}

/// `None` if Rust has no type for it, as for a pointer.
fn variable<'tu>(
    Symbol { entity, name, .. }: &Symbol<'tu>,
    types: &mut TypeBinder<'_, 'tu>,
) -> Option<Variable> {
    let ty = types.without_sugar(entity.get_type()?);
    let element =
        ty.get_element_type().filter(|_| ty.get_kind() == TypeKind::ConstantArray).unwrap_or(ty);
    let space =
        if has_attribute(entity, EntityKind::CudaConstantAttr) { "constant" } else { "device" };
    let docs = docs(*entity, &format!("The elements of the `__{space}__` variable `{name}`."));
    Some(Variable { name: name.clone(), docs, element: types.bind(element, name).ok()?.rust })
}
