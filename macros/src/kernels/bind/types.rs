//! The Rust type that stands for a C type.

use std::collections::HashMap;
use std::path::Path;

use clang::{Entity, EntityKind, Type, TypeKind};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::names::Scalar;
use super::shared::Shared;
use crate::kernels::arguments::Language;
use crate::kernels::source::compiler::BUILTINS;
use crate::kernels::source::spelling::{packet_name, unqualified};

/// A type in both languages.
#[derive(Clone)]
pub struct BoundType {
    pub rust: TokenStream,
    /// Its C name, with no typedef in it that an `#if` could change, or `None` if it has no name.
    pub c: Option<String>,
    /// What follows a declarator: `[2][3]`.
    pub lengths: String,
    /// The alignment that rustc gives it.
    pub align: usize,
    /// Its entry in [`TypeBinder::layout_checks`], if it is made of a struct or enum.
    pub record: Option<usize>,
}

/// The check of a struct or enum that a kernel's parameter reaches.
pub struct LayoutCheck {
    /// OpenCL C that compiles only if a device lays it out as clang did.
    pub code: String,
    /// The checks of the types that its fields reach.
    pub parts: Vec<usize>,
}

pub struct TypeBinder<'a, 'tu> {
    pub language: Language,
    shared: &'a [Shared],
    /// The first typedef of each struct and enum.
    pub typedefs: HashMap<Entity<'tu>, String>,
    pub bound: HashMap<Entity<'tu>, BoundType>,
    pub layout_checks: Vec<LayoutCheck>,
    /// The types that the module has.
    pub idents: Vec<Ident>,
    /// Mirrors and assertions.
    pub items: TokenStream,
}

impl<'a, 'tu> TypeBinder<'a, 'tu> {
    pub fn new(language: Language, top_level: &[Entity<'tu>], shared: &'a [Shared]) -> Self {
        let idents = shared.iter().map(|it| it.ident.clone()).collect();
        let (typedefs, bound, layout_checks, items) = Default::default();
        let mut types = Self { language, shared, typedefs, bound, layout_checks, idents, items };
        let is_typedef = |it: &&Entity| {
            matches!(it.get_kind(), EntityKind::TypedefDecl | EntityKind::TypeAliasDecl)
        };
        for typedef in top_level.iter().filter(is_typedef) {
            let Some((name, ty)) = typedef.get_name().zip(typedef.get_typedef_underlying_type())
            else {
                continue;
            };
            let is_global = typedef.get_semantic_parent().is_none_or(|it| !it.is_declaration());
            if let Some(shared) = shared.iter().find(|it| it.c_name == name && is_global) {
                types.bind_shared(*typedef, shared, ty.get_canonical_type());
            } else if let Some(declaration) = ty.get_canonical_type().get_declaration() {
                types.typedefs.entry(declaration.get_canonical_entity()).or_insert(name);
            }
        }
        types
    }

    /// `hint` names a mirror whose C type has no name. An error says what cannot be bound.
    pub fn bind(&mut self, ty: Type<'tu>, hint: &str) -> Result<BoundType, String> {
        let ty = self.without_sugar(ty);
        let known = ty.get_declaration().and_then(|it| self.bound.get(&it.get_canonical_entity()));
        if let Some(bound) = known {
            return Ok(bound.clone());
        }
        let canonical = ty.get_canonical_type();
        let (name, align) = (unqualified(canonical), canonical.get_alignof().unwrap_or(1));
        let unknown = || format!("Rust has no type for `{name}`");
        let (c, rust) = match canonical.get_kind() {
            _ if self.is_size(ty) => (name, quote!(::core::primitive::usize)),
            TypeKind::Record if let Some(rust) = self.cuda_vector(canonical) => (name, rust),
            TypeKind::Record => return self.mirror_record(canonical, hint),
            TypeKind::Enum => return self.mirror_enum(canonical, hint),
            TypeKind::Pointer => {
                return Err("the host cannot make a pointer that lives in device memory".into());
            }
            TypeKind::ConstantArray => {
                let (element, len) =
                    ty.get_element_type().zip(ty.get_size()).ok_or_else(unknown)?;
                let element = self.bind(element, hint)?;
                let (rust, lengths) = (&element.rust, format!("[{len}]{}", element.lengths));
                return Ok(BoundType { rust: quote!([#rust; #len]), lengths, ..element });
            }
            // The bindings do not know the kind of a vector.
            TypeKind::ExtVector | TypeKind::Unexposed if canonical.get_size().is_some() => {
                let scalar = canonical
                    .get_element_type()
                    .and_then(|it| Scalar::from_clang(&unqualified(it)));
                scalar
                    .zip(canonical.get_size())
                    .and_then(|(it, lanes)| it.vector(lanes))
                    .ok_or_else(unknown)?
            }
            _ => scalar(&name).ok_or_else(unknown)?,
        };
        Ok(BoundType { rust, c: Some(c), lengths: String::new(), align, record: None })
    }

    /// OpenCL's `size_t` depends on the device, but CUDA's is the host's.
    fn is_size(&self, ty: Type) -> bool {
        self.language == Language::Cuda
            && ty.get_kind() == TypeKind::Typedef
            && ty.get_typedef_name().is_some_and(|it| it == "size_t")
    }

    /// The Rust type of one of CUDA's halves or vectors. There is none for `double4`, which is less
    /// aligned than `Double4`.
    fn cuda_vector(&self, ty: Type) -> Option<TokenStream> {
        let declaration = ty.get_declaration().filter(|_| self.language == Language::Cuda)?;
        match &*declaration.get_name()? {
            "__half" => return Some(quote!(::hetero::vector::Half)),
            "__half2" => return Some(quote!(::hetero::vector::Half2)),
            "dim3" | "cudaExtent" => return None,
            _ => declaration
                .get_location()?
                .get_file_location()
                .file
                .filter(|it| it.get_path() == Path::new(BUILTINS))?,
        };
        let lanes = ty.get_fields()?;
        let scalar = Scalar::from_clang(&unqualified(lanes.first()?.get_type()?))?;
        match (lanes.len(), scalar.rust_type()) {
            (count @ (1 | 3), lane) => Some(quote!([#lane; #count])),
            (count, _) => scalar
                .vector(count)
                .filter(|_| ty.get_sizeof().ok() == ty.get_alignof().ok())
                .map(|it| it.1),
        }
    }

    /// Binds the packet of a pipe that `declaration` names. libclang gives it only as text, or as a
    /// reference to its declaration.
    pub fn bind_packet(
        &mut self,
        declaration: Entity<'tu>,
        pipe: Type<'tu>,
    ) -> Result<BoundType, String> {
        let reference =
            declaration.get_children().into_iter().find(|it| it.get_kind() == EntityKind::TypeRef);
        match reference.and_then(|it| it.get_reference().zip(it.get_type())) {
            Some((typedef, ty)) if ty.get_canonical_type().get_kind() == TypeKind::Pipe => {
                self.bind_packet(typedef, ty)
            }
            Some((_, ty)) => self.bind(ty, "Packet"),
            None => {
                let name = packet_name(pipe.get_canonical_type());
                let (c, rust) = scalar(&name).ok_or(format!("Rust has no type for `{name}`"))?;
                Ok(BoundType { rust, c: Some(c), lengths: String::new(), align: 1, record: None })
            }
        }
    }

    /// Looks through typedefs, but not that of a shared enum, which is all that tells it from an
    /// integer.
    pub fn without_sugar(&self, ty: Type<'tu>) -> Type<'tu> {
        let inner = match ty.get_kind() {
            _ if self.is_size(ty) => None,
            TypeKind::Typedef
                if self
                    .shared
                    .iter()
                    .any(|it| ty.get_typedef_name().as_ref() == Some(&it.c_name)) =>
            {
                None
            }
            TypeKind::Typedef => {
                ty.get_declaration().and_then(|it| it.get_typedef_underlying_type())
            }
            TypeKind::Elaborated => ty.get_elaborated_type(),
            TypeKind::Unexposed => return ty.get_canonical_type(),
            _ => None,
        };
        inner.map_or(ty, |inner| self.without_sugar(inner))
    }
}

/// A scalar or an atomic one, by the name that clang prints.
fn scalar(name: &str) -> Option<(String, TokenStream)> {
    let atomic = name.strip_prefix("_Atomic(").and_then(|it| it.strip_suffix(')'));
    let scalar = Scalar::from_clang(atomic.unwrap_or(name))?;
    Some((
        format!("{}{}", if atomic.is_some() { "atomic_" } else { "" }, scalar.c),
        scalar.rust_type(),
    ))
}
