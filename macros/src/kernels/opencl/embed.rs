//! The texts that the runtime builds, as a constant.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::appendix::{self, MOVE_POINTER};
use super::lower::{LoweredForm, LoweredText};
use crate::kernels::arguments::Arguments;
use crate::kernels::bind::signature::{self, Kernel, ParameterKind};
use crate::kernels::source::flatten::FlatSource;
use crate::kernels::source::reserved;

pub fn source(
    module: &Ident,
    arguments: &Arguments,
    flat: &FlatSource,
    kernels: &[Kernel],
    lowerings: &[LoweredForm],
) -> TokenStream {
    let from_options = arguments.defined_by_options().filter_map(|it| it.split(['=', '(']).next());
    let ending = reserved::after_source(&flat.macros, from_options);
    let digest = reserved::digest(&flat.text, &arguments.options);
    let initializer = format!("hetero_initialize_{digest}");
    let text = |code: &str, generated: &str, lowered| {
        let code = format!("{code}\n#line 1 \"hetero's appendix\"\n{ending}");
        let generated = format!("{MOVE_POINTER}{generated}");
        let kernels = kernels.iter().map(|kernel| kernel_source(kernel, &digest, lowered));
        quote!(::hetero::__private::Text { code: #code, generated: #generated, kernels: &[#(#kernels),*] })
    };

    let lowered = lowerings.iter().map(|LoweredForm { without, outcome, .. }| {
        let outcome = match outcome {
            Err(reason) => quote!(Err(#reason)),
            Ok(LoweredText { text: code, variables, initial_values }) => {
                let text = text(code, &appendix::initializer(&initializer, initial_values), true);
                quote!(Ok((#text, #variables)))
            }
        };
        quote! {
            ::hetero::__private::Lowered {
                without: &[#(#without),*],
                outcome: ::core::result::Result::#outcome,
            }
        }
    });
    let names = signature::names(kernels);
    let mut parameters = kernels.iter().flat_map(|kernel| &kernel.parameters);
    let has_pipes =
        parameters.any(|parameter| matches!(parameter.kind, ParameterKind::Pipe { .. }));
    let has_variables = lowerings.iter().any(|it| it.has_variables);
    let (name, options) = (module.to_string(), arguments.options.join(" "));
    let macros = arguments.macro_rules();
    let original = text(&flat.text, "", false);
    quote! {
        ::hetero::__private::Source {
            name: #name,
            options: #options,
            macros: #macros,
            kernels: #names,
            original: #original,
            lowered: &[#(#lowered),*],
            initializer: #initializer,
            has_pipes: #has_pipes,
            has_variables: #has_variables,
        }
    }
}

fn kernel_source(kernel: &Kernel, digest: &str, lowered: bool) -> TokenStream {
    let wrapper_name = format!("hetero_offset_{}_{digest}", kernel.name);
    let check = appendix::check(kernel, lowered);
    let [offsets, wrapper] = appendix::wrapper(kernel, &wrapper_name, lowered);
    quote!(::hetero::__private::KernelSource { check: #check, wrapper: [#offsets, #wrapper], wrapper_name: #wrapper_name })
}
