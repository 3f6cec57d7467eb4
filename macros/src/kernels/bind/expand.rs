//! The bindings of a program that has been read and checked.

use std::path::PathBuf;

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::ext::IdentExt;

use super::attributes::lints;
use super::names::rust_ident;
use super::signature::{Access, Kernel, ParameterKind};
use crate::kernels::arguments::{Arguments, Language};

/// What a front end has made of a program.
pub struct Bindings {
    /// An expression for what the runtime builds.
    pub source: TokenStream,
    /// Every file that went into it.
    pub files: Vec<PathBuf>,
    pub kernels: Vec<Kernel>,
    pub variables: Vec<Variable>,
    /// The mirrors of its types, and assertions about layouts.
    pub items: TokenStream,
    /// The names of the types in the module.
    pub types: Vec<Ident>,
}

/// A variable of the program that the host can reach.
pub struct Variable {
    pub name: String,
    pub docs: TokenStream,
    /// Its type, or that of its elements if it is an array.
    pub element: TokenStream,
}

pub fn module_items(module: &Ident, arguments: &Arguments, bindings: &Bindings) -> TokenStream {
    let (Bindings { source, files, kernels, variables, items, types }, lints) = (bindings, lints());
    let files = files.iter().map(|path| path.display().to_string());
    let mut names = Vec::<Ident>::new();
    let mut unique = |name: &str| {
        let ident = rust_ident(name, |name| names.iter().any(|taken| taken.unraw() == name));
        names.push_mut(ident).clone()
    };
    let methods =
        kernels.iter().enumerate().map(|(index, it)| method(&unique(&it.name), index, it, types));
    let methods: Vec<_> = methods.collect();
    let accessors =
        variables.iter().enumerate().map(|(index, it)| accessor(&unique(&it.name), index, it));
    let accessors: Vec<_> = accessors.collect();
    let limits = kernels.iter().enumerate().map(|(index, Kernel { name, .. })| {
        let (docs, name) =
            (format!("What the device can run `{name}` with."), unique(&format!("{name}_limits")));
        quote! {
            #[doc = #docs]
            pub fn #name(&self) -> ::hetero::Result<::hetero::KernelLimits> {
                self.0.limits(#index)
            }
        }
    });
    let (runtime, source_type) = match arguments.language {
        Language::OpenCl => (quote!(Module), quote!(Source)),
        Language::Cuda => (quote!(CudaModule), quote!(CudaSource)),
    };
    let constants = arguments.constants().into_iter().map(|(name, value)| {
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
        pub struct Kernels(::hetero::__private::#runtime);

        /// Builds the kernels for `device`. Each call gives new program-scope variables.
        #lints
        #[track_caller]
        pub fn load(device: &::hetero::Device) -> ::hetero::Result<Kernels> {
            load_with(device, ::hetero::BuildOptions::new())
        }

        /// Like [`load`], with macros and options that are chosen now. Each set is built once.
        #lints
        #[track_caller]
        pub fn load_with(
            device: &::hetero::Device,
            options: impl ::core::convert::Into<::hetero::BuildOptions>,
        ) -> ::hetero::Result<Kernels> {
            static SOURCE: ::hetero::__private::#source_type = #source;
            // SAFETY: the source is the macro's own.
            unsafe { ::hetero::__private::#runtime::load(device, &SOURCE, ::core::convert::Into::into(options)) }.map(Kernels)
        }

        #lints
        impl Kernels {
            #(#methods)*
            #(#accessors)*
            #(#limits)*
        }
    }
}

fn accessor(name: &Ident, index: usize, Variable { docs, element, .. }: &Variable) -> TokenStream {
    quote! {
        #docs
        pub fn #name(&mut self) -> ::hetero::DeviceSliceMut<'_, #element> {
            // SAFETY: the elements have this type, as the source has NVRTC confirm.
            unsafe { self.0.variable(#index) }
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
        #[track_caller]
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
fn parameter_type(kind: &ParameterKind, name: &Ident) -> (TokenStream, TokenStream) {
    match kind {
        ParameterKind::Value(bound) => (bound.rust.clone(), quote!(value(&#name))),
        ParameterKind::Pointer { access, element, .. } => {
            let element = element.as_ref().map(|bound| &bound.rust);
            let of = element.map(|element| match element.to_string().rsplit(' ').next() {
                Some("u8") if *access == Access::Write => quote!(<Element = #element>),
                Some("u64" | "i64" | "u8") => quote!(+ ::hetero::Holds<#element>),
                _ => quote!(<Element = #element>),
            });
            match access {
                Access::Read => (
                    quote!(&(impl ::hetero::Global #of + ?::core::marker::Sized)),
                    quote!(buffer(#name, false)),
                ),
                Access::Write => (
                    quote!(&mut (impl ::hetero::GlobalMut #of + ?::core::marker::Sized)),
                    quote!(buffer(#name, true)),
                ),
                Access::Local => {
                    let element = element.cloned().unwrap_or(quote!(impl ::hetero::Datatype));
                    (quote!(::hetero::Local<#element>), quote!(local(#name)))
                }
            }
        }
        ParameterKind::Image { dimensions, kind, writes, .. } => {
            let (mutability, dimensions) =
                (writes.then(|| quote!(mut)), syn::Index::from(*dimensions));
            let kind = Ident::new(kind, name.span());
            (
                quote!(&#mutability ::hetero::image::Image<impl ::hetero::image::Pixel, #dimensions, ::hetero::image::#kind>),
                quote!(image(#name, #writes)),
            )
        }
        ParameterKind::Sampler => (quote!(&::hetero::image::Sampler), quote!(sampler(#name))),
        ParameterKind::Pipe { writes, packet } => match (writes, &packet.rust) {
            (true, packet) => (quote!(::hetero::PipeWriter<'_, #packet>), quote!(writer(#name))),
            (false, packet) => (quote!(::hetero::PipeReader<'_, #packet>), quote!(reader(#name))),
        },
    }
}
