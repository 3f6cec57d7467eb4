//! [`Datatype`] for the types that users cannot derive it for.

use std::marker::PhantomData;
use std::mem::offset_of;

use super::{Datatype, Field, Layout, Scalar, Sealed, Visitor};

macro_rules! scalars {
    ($($type:ty => $scalar:expr),*) => {$(
        impl Sealed for $type {}

        // SAFETY: the scalar has this type's size and valid values.
        unsafe impl Datatype for $type {
            const LAYOUT: &'static Layout = &Layout::scalar::<Self>($scalar);
        }
    )*};
}

macro_rules! integers {
    ($($type:ty),*) => {
        scalars!($($type => Scalar::integer(size_of::<$type>(), <$type>::MIN != 0)),*);
    };
}

integers!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);
scalars!(bool => Scalar::Bool, char => Scalar::Char, f32 => Scalar::F32, f64 => Scalar::F64);

// SAFETY: an array is its elements, one after the other.
unsafe impl<T: Datatype, const N: usize> Datatype for [T; N] {
    const LAYOUT: &'static Layout = &Layout::array::<T, N>();

    #[inline]
    fn visit_fields(visitor: &mut impl Visitor) {
        for index in 0..N {
            visitor.field::<T>(index * size_of::<T>());
        }
    }
}

// SAFETY: it holds nothing.
unsafe impl<T: ?Sized + 'static> Datatype for PhantomData<T> {
    const LAYOUT: &'static Layout = &Layout::structure::<Self>("PhantomData", &[]);
}

// SAFETY: it holds nothing.
unsafe impl Datatype for () {
    const LAYOUT: &'static Layout = &Layout::structure::<Self>("", &[]);
}

macro_rules! structure {
    ($name:literal, $type:ty, <$($parameter:ident),*>, $($field:tt: $field_type:ty),*) => {
        // SAFETY: every field is listed, with the offset that the compiler gave it.
        unsafe impl<$($parameter: Datatype),*> Datatype for $type {
            const LAYOUT: &'static Layout = &Layout::structure::<Self>($name, const {
                &[$(Field::new::<$field_type>(stringify!($field), offset_of!(Self, $field))),*]
            });

            #[inline]
            fn visit_fields(visitor: &mut impl Visitor) {
                $(visitor.field::<$field_type>(offset_of!(Self, $field));)*
            }
        }
    };
}

/// Calls a macro with the index and the type of each field, for the tuples of 1 to 12 fields.
macro_rules! for_each_tuple {
    ($each:ident $($before:tt)*) => {
        for_each_tuple!(@ $each [$($before)*] 0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J 10 K 11 L);
    };
    (@ $each:ident $done:tt) => {};
    (@ $each:ident [$($done:tt)*] $index:tt $type:ident $($rest:tt)*) => {
        $each!($($done)* $index $type);
        for_each_tuple!(@ $each [$($done)* $index $type] $($rest)*);
    };
}

macro_rules! tuple {
    ($($index:tt $type:ident)*) => {
        structure!("", ($($type,)*), <$($type),*>, $($index: $type),*);
    };
}

for_each_tuple!(tuple);

#[cfg(feature = "num-complex")]
structure!("Complex", num_complex::Complex<T>, <T>, re: T, im: T);
