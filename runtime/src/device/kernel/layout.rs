//! Compile-time comparisons of a Rust type with what clang made of its declaration.

use crate::datatype::{Datatype, Layout, Shape};

/// Whether the fields of `T` that hold data are exactly these: each an offset and a type.
pub const fn has_fields<T: Datatype>(mut expected: &[(usize, &Layout)]) -> bool {
    let Shape::Struct(mut fields) = T::LAYOUT.shape else { return false };
    loop {
        match (fields, expected) {
            ([field, rest @ ..], _) if field.layout.size == 0 => fields = rest,
            (_, [(_, layout), rest @ ..]) if layout.size == 0 => expected = rest,
            ([field, more @ ..], [(offset, layout), rest @ ..])
                if field.offset == *offset
                    && field.layout.fingerprint == layout.fingerprint
                    && field.layout.size == layout.size =>
            {
                (fields, expected) = (more, rest);
            }
            _ => return fields.is_empty() && expected.is_empty(),
        }
    }
}

/// Whether `T` is an enum with exactly these discriminants.
pub const fn has_variants<T: Datatype>(mut expected: &[i128]) -> bool {
    let Shape::Enum { mut variants, .. } = T::LAYOUT.shape else { return false };
    while let ([(_, found), more @ ..], [value, rest @ ..]) = (variants, expected) {
        if *found != *value {
            return false;
        }
        (variants, expected) = (more, rest);
    }
    variants.is_empty() && expected.is_empty()
}
