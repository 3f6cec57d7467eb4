//! OpenCL's vector types and `half`, with the size and alignment that they have on a device.
//!
//! A `float3` takes the room of a `float4`, so [`Float3`] is not the same as `[f32; 3]`. That
//! is the type of CUDA's `float3`.
//!
//! In an op and outside of one, a vector has indexing, and `+`, `-`, `*` and `/` lane by lane, with
//! another vector or with a number on either side. [`Sum`](crate::ops::Sum) and its kin reduce it lane by
//! lane too. Vectors of [`Half`] have only indexing.
//!
//! ```
//! use hetero::vector::Float2;
//!
//! assert_eq!(2.0 * Float2([1.0, 2.0]) - 1.0, Float2([1.0, 3.0]));
//! ```

#[macro_use]
mod arithmetic;
mod half;

use std::ops::{Deref, DerefMut};

use crate::datatype::Sealed;
use crate::ops::tables::{Indexed, lend_whole};
pub use half::Half;

macro_rules! vectors {
    (@each $scalar:ident, [$($lanes:literal)*] [$($align:literal)*] $($name:ident)*) => {$(
        #[doc = concat!("An OpenCL vector of ", $lanes, " `", stringify!($scalar), "`s.")]
        #[derive(Clone, Copy, Debug, Default, PartialEq, crate::Datatype)]
        #[repr(C, align($align))]
        pub struct $name(pub [$scalar; $lanes]);

        impl From<[$scalar; $lanes]> for $name {
            fn from(lanes: [$scalar; $lanes]) -> Self {
                Self(lanes)
            }
        }

        impl Deref for $name {
            type Target = [$scalar; $lanes];

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }

        impl DerefMut for $name {
            fn deref_mut(&mut self) -> &mut Self::Target {
                &mut self.0
            }
        }

        impl Sealed for $name {}

        impl Indexed for $name {
            type Element = $scalar;
            const LEN: usize = $lanes;

            fn elements(&self) -> &[$scalar] {
                &self.0
            }
        }

        lend_whole!([] $name);
        arithmetic!($name: $scalar);
    )*};
    ($aligns:tt $($scalar:ident: $($name:ident)*;)*) => {
        $(vectors!(@each $scalar, [2 3 4 8 16] $aligns $($name)*);)*
    };
}

vectors! {
    [2 4 4 8 16]
    i8: Char2 Char3 Char4 Char8 Char16;
    u8: Uchar2 Uchar3 Uchar4 Uchar8 Uchar16;
}
vectors! {
    [4 8 8 16 32]
    i16: Short2 Short3 Short4 Short8 Short16;
    u16: Ushort2 Ushort3 Ushort4 Ushort8 Ushort16;
    Half: Half2 Half3 Half4 Half8 Half16;
}
vectors! {
    [8 16 16 32 64]
    i32: Int2 Int3 Int4 Int8 Int16;
    u32: Uint2 Uint3 Uint4 Uint8 Uint16;
    f32: Float2 Float3 Float4 Float8 Float16;
}
vectors! {
    [16 32 32 64 128]
    i64: Long2 Long3 Long4 Long8 Long16;
    u64: Ulong2 Ulong3 Ulong4 Ulong8 Ulong16;
    f64: Double2 Double3 Double4 Double8 Double16;
}
