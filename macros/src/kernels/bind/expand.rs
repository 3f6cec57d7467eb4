//! The bindings of a program that has been read and checked.

use clang::Entity;
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::ext::IdentExt;

use super::names::rust_ident;
use super::signature::{Kernel, Kind, Space};
use crate::kernels::arguments::Arguments;
use crate::kernels::opencl::appendix;
use crate::kernels::opencl::lower::{Lowered, Lowering};
use crate::kernels::opencl::program::Program;

pub fn bindings(module: &Ident, arguments: &Arguments, program: &Program) -> TokenStream {
    let (source, items, lints) = (source(module, arguments, program), &program.items, lints());
    let files = program.files.iter().map(|path| path.display().to_string());
    let mut names = Vec::<Ident>::new();
    let methods = program.kernels.iter().enumerate().map(|(index, kernel)| {
        let name = rust_ident(&kernel.name, |name| names.iter().any(|taken| taken.unraw() == name));
        method(names.push_mut(name), index, kernel, &program.types)
    });
    let methods: Vec<_> = methods.collect();
    let constants = arguments.constants.iter().map(|(name, value)| {
        let name = Ident::new(name, module.span());
        quote!(#lints pub const #name: ::core::primitive::usize = #value;)
    });
    quote! {
        // These make cargo build the crate again when a file changes.
        #(const _: &[::core::primitive::u8] = ::core::include_bytes!(#files);)*

        #items
        #(#constants)*

        /// The kernels of this module, built for one device by [`load`].
        #lints
        #[derive(::core::fmt::Debug)]
        pub struct Kernels(::hetero::__private::Module);

        /// Builds the kernels for `device`. Each call gives new program-scope variables.
        #lints
        pub fn load(device: &::hetero::Device) -> ::hetero::Result<Kernels> {
            static SOURCE: ::hetero::__private::Source = #source;
            // SAFETY: the source is the macro's own.
            unsafe { ::hetero::__private::Module::load(device, &SOURCE) }.map(Kernels)
        }

        #lints
        impl Kernels {
            #(#methods)*
        }
    }
}

/// Names and comments come from C, and a program need not use every kernel.
pub fn lints() -> TokenStream {
    quote! {
        #[allow(dead_code, missing_docs, nonstandard_style, private_interfaces, private_bounds, unreachable_pub)]
        #[allow(clippy::all, clippy::pedantic, rustdoc::all)]
    }
}

/// The entity's comment as plain text, so that none of it becomes a link or a doctest.
pub fn docs(entity: Entity, otherwise: &str) -> TokenStream {
    let escape = |c: char| if "\\`[]<>*_~#".contains(c) { format!("\\{c}") } else { c.into() };
    let clean = |line: &str| {
        let line = line
            .trim()
            .trim_end_matches("*/")
            .trim_start_matches(['/', '*', '!', '<'])
            .trim_end_matches('*');
        line.trim().chars().map(escape).collect::<String>()
    };
    let comment = entity.get_comment().unwrap_or_default();
    let text = comment.lines().map(clean).collect::<Vec<_>>().join("\n");
    let text = if text.trim().is_empty() { otherwise } else { text.trim() };
    quote!(#[doc = #text])
}

fn source(module: &Ident, arguments: &Arguments, program: &Program) -> TokenStream {
    let text = |code: &str, lowered| {
        let kernels = program.kernels.iter().map(|kernel| {
            let (check, with_offsets) =
                (appendix::check(kernel, lowered), appendix::with_offsets(kernel, lowered));
            quote!(::hetero::__private::KernelSource { check: #check, with_offsets: #with_offsets })
        });
        quote!(::hetero::__private::Text { code: #code, kernels: &[#(#kernels),*] })
    };
    let lowered = program.lowerings.iter().map(|Lowering { without, outcome, .. }| {
        let outcome = match outcome {
            Err(reason) => quote!(Err(#reason)),
            Ok(Lowered { text: code, variables }) => {
                let text = text(code, true);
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
    let kernels = program.kernels.iter().map(|Kernel { name, parameters, .. }| {
        let parameters = parameters.iter().map(|parameter| &parameter.name);
        quote!((#name, &[#(#parameters),*]))
    });
    let mut parameters = program.kernels.iter().flat_map(|kernel| &kernel.parameters);
    let has_pipes = parameters.any(|parameter| matches!(parameter.kind, Kind::Pipe { .. }));
    let has_variables = program.lowerings.iter().any(|it| it.has_variables);
    let (name, options, original) =
        (module.to_string(), arguments.options.join(" "), text(&program.text, false));
    quote! {
        ::hetero::__private::Source {
            name: #name,
            options: #options,
            kernels: &[#(#kernels),*],
            original: #original,
            lowered: &[#(#lowered),*],
            has_pipes: #has_pipes,
            has_variables: #has_variables,
        }
    }
}

fn method(name: &Ident, index: usize, kernel: &Kernel, types: &[Ident]) -> TokenStream {
    // A parameter cannot have the name of a tuple struct.
    let mut taken: Vec<_> =
        types.iter().map(|it| it.unraw().to_string()).chain(["Kernels".into()]).collect();
    let mut unique = |name: &str| {
        let ident = rust_ident(name, |name| taken.iter().any(|taken| taken == name));
        taken.push(ident.unraw().to_string());
        ident
    };
    let (parameters, arguments): (Vec<_>, Vec<_>) = (kernel.parameters.iter())
        .map(|parameter| {
            let name = unique(&parameter.name);
            let (ty, argument) = parameter_type(&parameter.kind, &name);
            (quote!(#name: #ty), quote!(::hetero::__private::Argument::#argument))
        })
        .unzip();
    let (grid, docs) = (unique("grid"), &kernel.docs);
    quote! {
        #docs
        ///
        /// # Safety
        ///
        /// With this grid and these arguments, the kernel must stay within its buffers, write only
        /// to those that are `&mut`, and be free of races and of other undefined behaviour.
        #[inline]
        pub unsafe fn #name(
            &self,
            #grid: impl ::core::convert::Into<::hetero::Grid>,
            #(#parameters),*
        ) -> ::hetero::Result<()> {
            // SAFETY: the arguments have the kernel's types, and the caller answers for the rest.
            unsafe { self.0.launch(#index, ::core::convert::Into::into(#grid), &[#(#arguments),*]) }
        }
    }
}

/// The Rust type of a parameter, and the call that makes it an argument.
fn parameter_type(kind: &Kind, name: &Ident) -> (TokenStream, TokenStream) {
    match kind {
        Kind::Value(bound) => (bound.rust.clone(), quote!(value(&#name))),
        Kind::Pointer { space, element, .. } => {
            let element = element.as_ref().map(|bound| &bound.rust);
            let of = element.map(|element| quote!(<Element = #element>));
            match space {
                Space::Read => (
                    quote!(&(impl ::hetero::Global #of + ?::core::marker::Sized)),
                    quote!(buffer(#name)),
                ),
                Space::Write => (
                    quote!(&mut (impl ::hetero::GlobalMut #of + ?::core::marker::Sized)),
                    quote!(buffer(#name)),
                ),
                Space::Local => {
                    let element = element.cloned().unwrap_or(quote!(impl ::hetero::Datatype));
                    (quote!(::hetero::Local<#element>), quote!(local(#name)))
                }
            }
        }
        Kind::Image { dimensions, writes, .. } => {
            let (mutability, dimensions) =
                (writes.then(|| quote!(mut)), syn::Index::from(*dimensions));
            (
                quote!(&#mutability ::hetero::image::Image<impl ::hetero::image::Pixel, #dimensions>),
                quote!(image(#name)),
            )
        }
        Kind::Sampler => (quote!(&::hetero::image::Sampler), quote!(sampler(#name))),
        Kind::Pipe { writes, packet } => match (writes, &packet.rust) {
            (true, packet) => (quote!(::hetero::PipeWriter<'_, #packet>), quote!(writer(#name))),
            (false, packet) => (quote!(::hetero::PipeReader<'_, #packet>), quote!(reader(#name))),
        },
    }
}
