//! A kernel's parameters, and what each takes from Rust.

use clang::{Entity, EntityKind, Type, TypeKind};
use proc_macro2::TokenStream;
use quote::quote;

use super::attributes::docs;
use super::types::{BoundType, TypeBinder};
use crate::kernels::arguments::Language;
use crate::kernels::source::diagnostics::at;
use crate::kernels::source::spelling::{is_write_end, unqualified};

/// Address spaces, as libclang numbers them.
pub const GLOBAL: usize = 1;
const LOCAL: usize = 2;
const CONSTANT: usize = 3;

/// Each with the dimensions and the kind of Rust's image.
const IMAGES: [(&str, usize, &str); 6] = [
    (" image1d_t", 1, "Plain"),
    (" image2d_t", 2, "Plain"),
    (" image3d_t", 3, "Plain"),
    (" image1d_array_t", 2, "Layered"),
    (" image2d_array_t", 3, "Layered"),
    (" image1d_buffer_t", 1, "InBuffer"),
];

pub struct Kernel {
    pub name: String,
    pub docs: TokenStream,
    pub parameters: Vec<Parameter>,
    /// The checks of all structs and enums that the parameters reach.
    pub layout_checks: String,
}

pub struct Parameter {
    pub name: String,
    pub kind: ParameterKind,
}

pub enum ParameterKind {
    Value(BoundType),
    /// `element` is `None` for `void`.
    Pointer {
        access: Access,
        qualifiers: String,
        element: Option<BoundType>,
    },
    Image {
        c: String,
        dimensions: usize,
        kind: &'static str,
        writes: bool,
    },
    Sampler,
    Pipe {
        writes: bool,
        packet: BoundType,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
    Local,
}

pub fn is_kernel(function: &Entity) -> bool {
    let is_mark = |it: &Entity| {
        it.get_kind() == EntityKind::AnnotateAttr && it.get_name().as_deref() == Some("kernel")
    };
    function.get_kind() == EntityKind::FunctionDecl
        && function.is_definition()
        && function.get_children().iter().any(is_mark)
}

/// An error names the parameter that cannot be bound, with its line of `text`.
pub fn kernel<'tu>(
    function: Entity<'tu>,
    types: &mut TypeBinder<'_, 'tu>,
    text: &str,
) -> Result<Kernel, String> {
    let name = function.get_name().unwrap_or_default();
    // In the function's type, arrays have become pointers and typedefs are resolved.
    let adjusted = function.get_type().and_then(|it| it.get_canonical_type().get_argument_types());
    let mut parameters = Vec::new();
    for (parameter, ty) in
        function.get_arguments().unwrap_or_default().into_iter().zip(adjusted.unwrap_or_default())
    {
        let parameter_name = parameter.get_name().unwrap_or_default();
        let kind = classify(parameter, ty, types, &format!("{name}_{parameter_name}")).map_err(
            |problem| {
                let message = format!(
                    "the parameter `{parameter_name}` of `{name}` cannot be bound: {problem}"
                );
                let located = parameter.get_location().map(|location| at(location, text, &message));
                format!(
                    "{}\nhelp: add `skip({name})` to bind the other kernels",
                    located.unwrap_or(message)
                )
            },
        )?;
        parameters.push(Parameter { name: parameter_name, kind });
    }

    let mut reached: Vec<_> = parameters.iter().filter_map(|it| it.kind.bound()?.record).collect();
    let (mut next, mut layout_checks) = (0, String::new());
    while let Some(&record) = reached.get(next) {
        layout_checks += &types.layout_checks[record].code;
        let new: Vec<_> =
            types.layout_checks[record].parts.iter().filter(|it| !reached.contains(it)).collect();
        reached.extend(new);
        next += 1;
    }
    Ok(Kernel {
        docs: docs(function, &format!("Launches the kernel `{name}`.")),
        name,
        parameters,
        layout_checks,
    })
}

/// The name of each kernel and those of its parameters, for the runtime's messages.
pub fn names(kernels: &[Kernel]) -> TokenStream {
    let names = kernels.iter().map(|Kernel { name, parameters, .. }| {
        let parameters = parameters.iter().map(|parameter| &parameter.name);
        quote!((#name, &[#(#parameters),*]))
    });
    quote!(&[#(#names),*])
}

impl ParameterKind {
    fn bound(&self) -> Option<&BoundType> {
        match self {
            Self::Value(bound) | Self::Pipe { packet: bound, .. } => Some(bound),
            Self::Pointer { element, .. } => element.as_ref(),
            Self::Image { .. } | Self::Sampler => None,
        }
    }
}

fn classify<'tu>(
    parameter: Entity<'tu>,
    ty: Type<'tu>,
    types: &mut TypeBinder<'_, 'tu>,
    hint: &str,
) -> Result<ParameterKind, String> {
    let (written, name) =
        (types.without_sugar(parameter.get_type().unwrap_or(ty)), unqualified(ty));
    let is_cuda = types.language == Language::Cuda;
    let kind = if let Some(pointee) =
        ty.get_pointee_type().filter(|_| ty.get_kind() == TypeKind::Pointer)
    {
        let space = if is_cuda { GLOBAL } else { pointee.get_address_space() };
        let (access, mut qualifiers) = match space {
            GLOBAL if pointee.is_const_qualified() => (Access::Read, "global".to_owned()),
            GLOBAL => (Access::Write, "global".to_owned()),
            CONSTANT => (Access::Read, "constant".to_owned()),
            LOCAL => (Access::Local, "local".to_owned()),
            _ => return Err("a pointer must be `global`, `constant` or `local`".into()),
        };
        qualifiers += if pointee.is_const_qualified() { " const" } else { "" };
        qualifiers += if pointee.is_volatile_qualified() { " volatile" } else { "" };
        let element = written.get_pointee_type().or(written.get_element_type()).unwrap_or(pointee);
        let element = (pointee.get_kind() != TypeKind::Void)
            .then(|| types.bind(element, hint))
            .transpose()?;
        ParameterKind::Pointer { access, qualifiers, element }
    } else if ty.get_kind() == TypeKind::Pipe {
        ParameterKind::Pipe { writes: is_write_end(ty), packet: types.bind_packet(parameter, ty)? }
    } else if let Some((_, dimensions, kind)) = IMAGES.into_iter().find(|(c, ..)| name.ends_with(c))
    {
        ParameterKind::Image { dimensions, kind, writes: !name.contains("read_only"), c: name }
    } else if name == "sampler_t" {
        ParameterKind::Sampler
    } else {
        ParameterKind::Value(types.bind(written, hint)?)
    };
    if !is_cuda && kind.bound().is_some_and(|bound| bound.c.is_none()) {
        return Err("its type has no name: give it a `typedef`".into());
    }
    Ok(kind)
}
