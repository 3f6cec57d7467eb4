//! The packer: values to wire bytes and back, and the check that foreign bytes are values.
//!
//! On the wire a value is its scalars in declaration order, with no padding.

use std::mem::MaybeUninit;
use std::ptr;

use super::{Datatype, Scalar, Shape, Visitor};
use crate::error::{Result, error};

/// From this many bytes up, copying waits for main memory.
const BEYOND_CACHE: usize = 1 << 21;
/// Such a copy advances at several places at once, which keeps more loads in flight.
const LANES: usize = 4;

/// Writes `values` to `wire`, which has exactly the room for them.
#[inline(always)]
pub(crate) fn pack<T: Datatype>(values: &[T], wire: &mut [u8]) {
    assert_eq!(wire.len(), values.len() * T::LAYOUT.packed_size);
    // SAFETY: both sides hold `values.len()` elements, and packing only reads `values`.
    unsafe { copy::<T, true>(values.as_ptr().cast_mut(), wire.as_mut_ptr(), values.len()) }
}

/// Initialises `values` from `wire`, which holds exactly that many. An error changes nothing.
#[inline(always)]
pub(crate) fn unpack<T: Datatype>(wire: &[u8], values: &mut [MaybeUninit<T>]) -> Result<()> {
    assert_eq!(wire.len(), values.len() * T::LAYOUT.packed_size);
    // SAFETY: the wire holds that many elements, which are unpacked only if they are valid.
    unsafe { validate::<T, true>(wire.as_ptr(), values.len()).map(|()| unpack_valid(wire, values)) }
}

/// # Safety
///
/// `wire` must hold as many elements as `values`, and they must have been validated.
#[inline(always)]
pub(crate) unsafe fn unpack_valid<T: Datatype>(wire: &[u8], values: &mut [MaybeUninit<T>]) {
    // SAFETY: the caller's promise, and unpacking only reads `wire`.
    unsafe { copy::<T, false>(values.as_mut_ptr().cast(), wire.as_ptr().cast_mut(), values.len()) }
}

/// Checks the `bool`s, `char`s and enums of `len` elements, laid out as on the wire if `PACKED`
/// and as in memory if not.
///
/// # Safety
///
/// All scalars of the elements at `start` must be readable and initialised.
#[inline]
pub(crate) unsafe fn validate<T: Datatype, const PACKED: bool>(
    start: *const u8,
    len: usize,
) -> Result<()> {
    if T::LAYOUT.any_bits {
        return Ok(());
    }
    let mut validator = Validator::<PACKED> { parent: start, wire: start, invalid: None };
    for index in 0..len {
        validator.field::<T>(index * size_of::<T>());
        if let Some((layout, bits)) = validator.invalid {
            let (whole, part) = (T::LAYOUT.name(), layout.name());
            return Err(error!(
                InvalidData,
                "element {index} is not a valid `{whole}`: {bits} is no value of `{part}`"
            ));
        }
    }
    Ok(())
}

/// # Safety
///
/// `memory` and `wire` must each span `len` elements. The source must be initialised, and the
/// destination writable.
#[inline]
unsafe fn copy<T: Datatype, const TO_WIRE: bool>(memory: *mut T, wire: *mut u8, len: usize) {
    let mut copier = Copier::<TO_WIRE> { parent: memory.cast(), wire };
    if T::LAYOUT.dense {
        copier.run(0, len * size_of::<T>());
        return;
    }
    let lane = if len * size_of::<T>() >= BEYOND_CACHE { len / LANES } else { 0 };
    for step in 0..lane {
        for index in (0..LANES).map(|it| it * lane + step) {
            copier.wire = wire.wrapping_add(index * T::LAYOUT.packed_size);
            copier.field::<T>(index * size_of::<T>());
        }
    }
    (LANES * lane..len).for_each(|index| copier.field::<T>(index * size_of::<T>()));
}

/// Made only by [`copy`], whose contract keeps both pointers in bounds.
struct Copier<const TO_WIRE: bool> {
    parent: *mut u8,
    wire: *mut u8,
}

impl<const TO_WIRE: bool> Copier<TO_WIRE> {
    #[inline(always)]
    fn run(&mut self, offset: usize, bytes: usize) {
        let memory = self.parent.wrapping_add(offset);
        let (from, to) = if TO_WIRE { (memory, self.wire) } else { (self.wire, memory) };
        // SAFETY: the run has no padding, and lies within what `copy` was given on both sides.
        unsafe { ptr::copy_nonoverlapping(from, to, bytes) };
        self.wire = self.wire.wrapping_add(bytes);
    }
}

impl<const TO_WIRE: bool> Visitor for Copier<TO_WIRE> {
    #[inline(always)]
    fn field<T: Datatype>(&mut self, offset: usize) {
        match const { &T::LAYOUT.shape } {
            _ if const { T::LAYOUT.dense } => self.run(offset, size_of::<T>()),
            Shape::Enum { tag, .. } => self.run(offset, tag.size()),
            _ => {
                let mut inner = Self { parent: self.parent.wrapping_add(offset), wire: self.wire };
                T::visit_fields(&mut inner);
                self.wire = inner.wire;
            }
        }
    }
}

/// Made only by [`validate`], whose contract keeps the pointer that is read in bounds.
struct Validator<const PACKED: bool> {
    parent: *const u8,
    wire: *const u8,
    invalid: Option<(&'static super::Layout, u128)>,
}

impl<const PACKED: bool> Visitor for Validator<PACKED> {
    #[inline(always)]
    fn field<T: Datatype>(&mut self, offset: usize) {
        let (parent, wire) = (self.parent, self.wire);
        let at = if PACKED { wire } else { parent.wrapping_add(offset) };
        match const { &T::LAYOUT.shape } {
            _ if const { T::LAYOUT.any_bits } => {}
            Shape::Array { .. } | Shape::Struct(_) => {
                self.parent = parent.wrapping_add(offset);
                T::visit_fields(self);
                self.parent = parent;
            }
            leaf @ (Shape::Scalar(scalar) | Shape::Enum { tag: scalar, .. }) => {
                // SAFETY: `at` is a scalar of one of the elements that `validate` was given.
                let bits = unsafe { read_unsigned(at, scalar.size()) };
                if !is_value::<T>(leaf, bits) {
                    self.invalid = Some((T::LAYOUT, bits));
                }
            }
        }
        self.wire = wire.wrapping_add(T::LAYOUT.packed_size);
    }
}

#[inline(always)]
fn is_value<T: Datatype>(leaf: &Shape, bits: u128) -> bool {
    match leaf {
        Shape::Scalar(Scalar::Bool) => bits <= 1,
        Shape::Scalar(Scalar::Char) => char::from_u32(bits as u32).is_some(),
        Shape::Enum { tag, .. } => T::has_discriminant(match tag {
            Scalar::I8 => (bits as i8).into(),
            Scalar::I16 => (bits as i16).into(),
            Scalar::I32 => (bits as i32).into(),
            Scalar::I64 => (bits as i64).into(),
            _ => bits as i128,
        }),
        _ => true,
    }
}

/// # Safety
///
/// `size` bytes at `at` must be readable and initialised.
#[inline(always)]
unsafe fn read_unsigned(at: *const u8, size: usize) -> u128 {
    // SAFETY: each arm reads `size` bytes.
    unsafe {
        match size {
            1 => at.read().into(),
            2 => at.cast::<u16>().read_unaligned().into(),
            4 => at.cast::<u32>().read_unaligned().into(),
            8 => at.cast::<u64>().read_unaligned().into(),
            _ => at.cast::<u128>().read_unaligned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The 16-bit patterns that pass for a `T`.
    fn accepted<T: Datatype>() -> Vec<i16> {
        let is_valid = |bits: &i16| unpack::<T>(&bits.to_ne_bytes(), &mut [MaybeUninit::uninit()]);
        (-300..300).chain([i16::MIN, i16::MAX]).filter(|bits| is_valid(bits).is_ok()).collect()
    }

    #[test]
    fn an_enum_is_exactly_its_discriminants() {
        #[crate::datatype]
        #[repr(i16)]
        enum Signed {
            Least = i16::MIN,
            Before = -2,
            Last,
            Far = 256,
        }
        #[crate::datatype]
        #[repr(u16)]
        enum Unsigned {
            Zero,
            Greatest = u16::MAX,
        }
        #[crate::datatype]
        #[repr(i16)]
        enum Generic<const N: usize> {
            Below = -7,
            Above = 7,
        }
        #[derive(Clone, Copy, crate::Datatype)]
        #[r#repr(r#i16, align(8))]
        enum Raw {
            Only = 3,
        }
        assert_eq!(accepted::<Raw>(), [3]);
        assert_eq!(accepted::<Signed>(), [-2, -1, 256, i16::MIN]);
        assert_eq!(accepted::<Unsigned>(), [-1, 0]);
        assert_eq!(accepted::<Generic<1>>(), [-7, 7]);
    }
}
