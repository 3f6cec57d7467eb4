//! Multiplying by a fraction, exactly and with no division.

/// A fraction in fixed point, rounded up in its 128th bit. So little cannot lift a product past the
/// next integer.
#[crate::datatype]
pub struct Ratio {
    whole: u64,
    high: u64,
    low: u64,
    /// Whether `high` alone is exact enough for all numbers that it gets, and they have 32 bits.
    is_narrow: bool,
}

impl Ratio {
    /// For numbers up to `most`. The denominator is from 1 to 2^64.
    pub fn new(numerator: u64, denominator: u128, most: u64) -> Self {
        let is_narrow = most >> 32 == 0 && denominator <= 1 << 32;
        let (whole, rest) = (numerator as u128 / denominator, numerator as u128 % denominator);
        let (high, rest) = ((rest << 64) / denominator, (rest << 64) % denominator);
        let high = high + u128::from(is_narrow && rest > 0);
        Self {
            whole: whole as u64,
            high: high as u64,
            low: (rest << 64).div_ceil(denominator) as u64,
            is_narrow,
        }
    }
}

#[crate::device_fn]
impl Ratio {
    /// Rounds down.
    pub fn of(self, number: usize) -> usize {
        if self.is_narrow {
            return self.of_narrow(number);
        }
        let (number, middle) = (number as u64, (number as u64).wrapping_mul(self.high));
        let carries = middle.wrapping_add(high_half(number, self.low)) < middle;
        (number * self.whole + high_half(number, self.high) + carries as u64) as usize
    }

    /// The same, for one that is known to be narrow.
    pub fn of_narrow(self, number: usize) -> usize {
        let number = number as u32 as u64;
        (number * self.whole + high_half(number, self.high)) as usize
    }
}

/// The upper 64 bits of a product.
#[crate::device_fn]
fn high_half(a: u64, b: u64) -> u64 {
    let ((a1, a0), (b1, b0)) = ((a >> 32, a & 0xffff_ffff), (b >> 32, b & 0xffff_ffff));
    let first = a0 * b1 + ((a0 * b0) >> 32);
    a1 * b1 + (first >> 32) + ((a1 * b0 + (first & 0xffff_ffff)) >> 32)
}

#[cfg(test)]
mod tests {
    use super::Ratio;

    #[test]
    fn products_are_exact_at_every_edge() {
        let edges = (0..=64)
            .flat_map(|bit| [(1_u128 << bit) - 1, 1 << bit, (1 << bit) + 1, (1 << bit) / 3]);
        for denominator in edges.filter(|it| (1..=1 << 64).contains(it)) {
            for numerator in [1, 3, 256, 1_000_003] {
                let most = (denominator - 1) as u64;
                let steps = [1, 2, numerator as u128 - 1]
                    .map(|it| (it * denominator).div_ceil(numerator as u128));
                for number in steps
                    .into_iter()
                    .flat_map(|it| [it.saturating_sub(1), it])
                    .chain([most as u128])
                {
                    let number = number.min(most as u128);
                    let found = Ratio::new(numerator, denominator, most).of(number as usize);
                    assert_eq!(
                        found as u128,
                        number * numerator as u128 / denominator,
                        "{number} of {denominator}"
                    );
                }
                for most in [u32::MAX as u64, u64::MAX] {
                    assert_eq!(
                        Ratio::new(1, denominator, most).of(most as usize) as u128,
                        most as u128 / denominator
                    );
                }
            }
        }
    }
}
