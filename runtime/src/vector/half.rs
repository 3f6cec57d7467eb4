//! The 16-bit float.

// The `half` crate needs `zerocopy` and its derive, which take longer to build than `syn` does.
/// A 16-bit float, for storage. Convert it to do arithmetic.
#[crate::datatype]
#[derive(Default)]
pub struct Half(u16);

#[crate::device_fn]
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
            (size * 16_777_216.0).round_ties_even() as u32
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

#[crate::device_fn]
impl From<f32> for Half {
    fn from(value: f32) -> Self {
        Self::from_f32(value)
    }
}

#[crate::device_fn]
impl From<Half> for f32 {
    fn from(value: Half) -> Self {
        value.to_f32()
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
