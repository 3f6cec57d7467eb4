//! OpenCL's vector types and `half`, with the size and alignment that they have on a device.
//!
//! A `float3` takes the room of a `float4`, so [`Float3`] is not the same as `[f32; 3]`. That
//! is the type of CUDA's `float3`.

use std::ops::{Deref, DerefMut};

// The `half` crate needs `zerocopy` and its derive, which take longer to build than `syn` does.
/// A 16-bit float, for storage. Convert it to do arithmetic.
#[crate::datatype]
#[derive(Default)]
pub struct Half(u16);

impl Half {
    /// The gap between neighbouring values near zero.
    const STEP: f32 = 1.0 / (1 << 24) as f32;
    /// The difference between the exponent biases of `f32` and `half`, in place in an `f32`.
    const REBIAS: u32 = (127 - 15) << 23;

    /// The value with these IEEE 754 bits.
    pub const fn from_bits(bits: u16) -> Self {
        Self(bits)
    }

    /// Its IEEE 754 bits.
    pub const fn to_bits(self) -> u16 {
        self.0
    }

    /// The nearest value, with ties to even.
    pub fn from_f32(value: f32) -> Self {
        let (size, bits) = (value.abs(), value.abs().to_bits());
        let magnitude = if value.is_nan() {
            0x7e00
        } else if size < 1024.0 * Self::STEP {
            (size / Self::STEP).round_ties_even() as u32
        } else {
            ((bits - Self::REBIAS + 0xfff + (bits >> 13 & 1)) >> 13).min(0x7c00)
        };
        Self((value.to_bits() >> 16 & 0x8000 | magnitude) as u16)
    }

    /// The same value.
    pub fn to_f32(self) -> f32 {
        let size = match u32::from(self.0 & 0x7fff) {
            steps @ ..0x400 => steps as f32 * Self::STEP,
            bits @ ..0x7c00 => f32::from_bits((bits << 13) + Self::REBIAS),
            0x7c00 => f32::INFINITY,
            _ => f32::NAN,
        };
        if self.0 & 0x8000 == 0 { size } else { -size }
    }
}

impl PartialEq for Half {
    fn eq(&self, other: &Self) -> bool {
        self.to_f32() == other.to_f32()
    }
}

impl std::fmt::Debug for Half {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.to_f32().fmt(f)
    }
}

macro_rules! vectors {
    (@each $scalar:ty, [$($lanes:literal)*] [$($align:literal)*] $($name:ident)*) => {$(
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
    )*};
    ($aligns:tt $($scalar:ty: $($name:ident)*;)*) => {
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

#[cfg(test)]
mod tests {
    use super::Half;

    #[test]
    fn halves_convert_exactly_and_round_to_even() {
        for bits in (0..0x7bff).chain(0x8000..0xfbff) {
            let (low, high) = (Half(bits).to_f32(), Half(bits + 1).to_f32());
            assert_eq!(Half::from_f32(low).0, bits);
            assert_eq!(Half::from_f32((low + high) / 2.0).0, bits + bits % 2);
        }
        assert_eq!(Half::from_f32(-1.5).0, 0xbe00);
        assert_eq!(Half::from_f32(65520.0).to_f32(), f32::INFINITY);
        assert!(Half::from_f32(f32::NAN).to_f32().is_nan());
    }
}
