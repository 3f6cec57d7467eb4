//! A value of any datatype, for types that have no `Default` to ask.

use std::mem::MaybeUninit;

use super::{Datatype, Shape, Visitor};

/// All zeros, but that an enum without a zero is its first variant.
pub fn blank<T: Datatype>() -> T {
    let mut value = MaybeUninit::<T>::zeroed();
    FirstVariants { parent: value.as_mut_ptr().cast() }.field::<T>(0);
    // SAFETY: zero is a value of every scalar, and each enum now has a variant.
    unsafe { value.assume_init() }
}

struct FirstVariants {
    parent: *mut u8,
}

impl Visitor for FirstVariants {
    fn field<T: Datatype>(&mut self, offset: usize) {
        let at = self.parent.wrapping_add(offset);
        match T::LAYOUT.shape {
            _ if T::LAYOUT.any_bits => {}
            Shape::Enum { tag, variants } if variants.iter().all(|&(_, value)| value != 0) => {
                let mut bytes = variants[0].1.to_le_bytes();
                let bytes = &mut bytes[..tag.size()];
                if cfg!(target_endian = "big") {
                    bytes.reverse();
                }
                // SAFETY: the layout says that the tag lies there, within the value.
                unsafe { at.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
            }
            _ => T::visit_fields(&mut Self { parent: at }),
        }
    }
}
