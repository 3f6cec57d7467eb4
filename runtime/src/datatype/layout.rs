//! A type's fields, scalar kinds and offsets, as constant data.

use std::any::{TypeId, type_name};
use std::hash::{Hash, Hasher};

use super::Datatype;

/// A type with no parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named after its Rust type")]
pub enum Scalar {
    Bool,
    Char,
    I8,
    I16,
    I32,
    I64,
    I128,
    U8,
    U16,
    U32,
    U64,
    U128,
    F32,
    F64,
}

impl Scalar {
    /// The integer of `size` bytes.
    pub const fn integer(size: usize, signed: bool) -> Self {
        let kinds = match signed {
            true => [Self::I8, Self::I16, Self::I32, Self::I64, Self::I128],
            false => [Self::U8, Self::U16, Self::U32, Self::U64, Self::U128],
        };
        kinds[size.ilog2() as usize]
    }

    pub(crate) const fn size(self) -> usize {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::Char | Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
            Self::I128 | Self::U128 => 16,
        }
    }
}

/// One field of a struct or tuple.
#[derive(Debug)]
pub struct Field {
    pub(crate) name: &'static str,
    pub(crate) offset: usize,
    pub(crate) layout: &'static Layout,
}

impl Field {
    /// A field of type `T`.
    pub const fn new<T: Datatype>(name: &'static str, offset: usize) -> Self {
        Self { name, offset, layout: T::LAYOUT }
    }
}

/// The name and discriminant of an enum's variant.
pub type Variant = (&'static str, i128);

/// What a type is made of.
#[derive(Debug)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Shape {
    Scalar(Scalar),
    Array { element: &'static Layout, len: usize },
    Struct(&'static [Field]),
    Enum { tag: Scalar, variants: &'static [Variant] },
}

/// The description of a [`Datatype`].
#[derive(Debug)]
pub struct Layout {
    id: TypeId,
    pub(crate) type_name: fn() -> &'static str,
    pub(crate) shape: Shape,
    pub(crate) size: usize,
    pub(crate) align: usize,
    /// The size without padding, which is the size on the wire.
    pub(crate) packed_size: usize,
    /// Whether the bytes in memory are the bytes on the wire: no padding, in declaration order.
    pub(crate) dense: bool,
    /// Whether every bit pattern is a value.
    pub(crate) any_bits: bool,
    /// A hash of the names and kinds of all parts. Offsets do not count, as the wire has none.
    pub(crate) fingerprint: u64,
    /// What `as` gives for an enum of size 0, whose shape is that of an empty struct.
    pub(crate) sole_discriminant: i128,
}

/// One type's layout can lie at several addresses, and several types can have one name.
impl PartialEq for Layout {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Layout {}

impl Hash for Layout {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl Layout {
    /// A scalar `T`.
    pub(super) const fn scalar<T: 'static>(scalar: Scalar) -> Self {
        Self {
            id: TypeId::of::<T>(),
            type_name: type_name::<T>,
            shape: Shape::Scalar(scalar),
            size: size_of::<T>(),
            align: align_of::<T>(),
            packed_size: scalar.size(),
            dense: size_of::<T>() == scalar.size(),
            any_bits: !matches!(scalar, Scalar::Bool | Scalar::Char),
            fingerprint: mix(0, scalar as u64 + 1),
            sole_discriminant: 0,
        }
    }

    /// The array `[T; N]`.
    pub(super) const fn array<T: Datatype, const N: usize>() -> Self {
        let element = T::LAYOUT;
        Self {
            id: TypeId::of::<[T; N]>(),
            type_name: type_name::<[T; N]>,
            shape: Shape::Array { element, len: N },
            size: size_of::<[T; N]>(),
            align: element.align,
            packed_size: element.packed_size * N,
            dense: element.dense || N == 0,
            any_bits: element.any_bits || N == 0,
            fingerprint: mix(element.fingerprint, N as u64),
            sole_discriminant: 0,
        }
    }

    /// A struct or tuple `T`, with its fields in declaration order.
    pub const fn structure<T: 'static>(name: &str, fields: &'static [Field]) -> Self {
        let (mut packed_size, mut dense, mut any_bits) = (0, true, true);
        let mut fingerprint = mix_text(0, name);
        let mut rest = fields;
        while let [Field { name, offset, layout }, after @ ..] = rest {
            dense &= layout.dense && (*offset == packed_size || layout.size == 0);
            any_bits &= layout.any_bits;
            packed_size += layout.packed_size;
            fingerprint = mix(mix_text(fingerprint, name), layout.fingerprint);
            rest = after;
        }
        Self {
            id: TypeId::of::<T>(),
            type_name: type_name::<T>,
            shape: Shape::Struct(fields),
            size: size_of::<T>(),
            align: align_of::<T>(),
            packed_size,
            dense: dense && packed_size == size_of::<T>(),
            any_bits,
            fingerprint,
            sole_discriminant: 0,
        }
    }

    /// A field-less enum `T`, whose `repr` names the integer `tag`, if any.
    pub const fn enumeration<T: 'static>(
        name: &str,
        tag: Option<&Layout>,
        variants: &'static [Variant],
    ) -> Self {
        if size_of::<T>() == 0 {
            return Self { sole_discriminant: variants[0].1, ..Self::structure::<T>(name, &[]) };
        }
        let (mut fingerprint, mut signed) = (mix_text(0, name), false);
        let mut rest = variants;
        while let [(name, value), after @ ..] = rest {
            fingerprint = mix(mix_text(fingerprint, name), *value as u64);
            signed |= *value < 0;
            rest = after;
        }
        let tag = match tag {
            Some(Layout { shape: Shape::Scalar(tag), .. }) => *tag,
            _ => Scalar::integer(size_of::<T>(), signed),
        };
        Self {
            shape: Shape::Enum { tag, variants },
            any_bits: false,
            fingerprint: mix(fingerprint, tag.size() as u64),
            ..Self::scalar::<T>(tag)
        }
    }

    /// The type's name without module paths, as its user wrote it.
    pub(crate) fn name(&self) -> String {
        short_name((self.type_name)())
    }

    /// The type under any levels of array.
    pub(crate) const fn innermost(&self) -> &Self {
        match self.shape {
            Shape::Array { element, .. } => element.innermost(),
            _ => self,
        }
    }
}

/// The name of a type without its module paths.
pub(crate) fn short_name(name: &str) -> String {
    let is_path = |c: char| c.is_alphanumeric() || matches!(c, '_' | ':' | '{' | '}');
    name.split_inclusive(|c| !is_path(c)).filter_map(|path| path.rsplit("::").next()).collect()
}

/// One step of a hash that is the same in every build.
#[inline]
pub(crate) const fn mix(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(23) ^ word).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

#[inline]
const fn mix_text(mut hash: u64, text: &str) -> u64 {
    let mut rest = text.as_bytes();
    while let [byte, after @ ..] = rest {
        hash = mix(hash, *byte as u64);
        rest = after;
    }
    hash
}
