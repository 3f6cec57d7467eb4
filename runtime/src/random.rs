//! Random numbers for ops and for the host, from Philox4x32-10.
//!
//! The generator is that of Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1,
//! 2, 3" (2011). It is not for cryptography.

use crate::__private::op::{HasFunction, Source, Unchanged, id, op};
use crate::Datatype;
use crate::ops::Function;
use crate::ops::source::Hole;

/// One of 2^64 independent streams of numbers for a seed. Give each element a stream of its own.
///
/// Integers and uniform floats are the same bits in every place. Normal values come from a
/// device's `ln` and `cos`, and may differ in their last bits.
///
/// ```
/// use hetero::{algo, op, random::Random};
///
/// let mut noise = [0.0; 4];
/// algo::tabulate(&mut noise, op!(|i: usize| Random::new(7, i as u64).f32()))?;
/// assert_eq!(noise[2], Random::new(7, 2).f32());
/// # Ok::<(), hetero::Error>(())
/// ```
#[crate::datatype]
#[derive(Debug, PartialEq, Eq)]
pub struct Random {
    seed: u64,
    stream: u64,
    /// How many words it has given.
    position: u64,
    /// Those of the current block that are still to come are at the front.
    words: [u32; 4],
}

/// The four words for a counter and a key.
#[crate::device_fn]
pub fn philox(counter: [u32; 4], key: [u32; 2]) -> [u32; 4] {
    Philox::block(counter, key)
}

/// Its rounds are written in C too, which a simulator runs many times faster.
struct Philox;

// SAFETY: the op is a sealed one.
unsafe impl HasFunction<{ id("block") }, ([u32; 4], [u32; 2])> for Philox {
    type Returned = [u32; 4];
    type Receiver = Unchanged;

    #[inline]
    fn op() -> impl Function<([u32; 4], [u32; 2]), Output = [u32; 4]> {
        const TEXT: &str = "_0 NAME(CONTEXT, _0 counter, _1 key) {
            u32 a = counter.at[0], b = counter.at[1], c = counter.at[2], d = counter.at[3], x = key.at[0], y = key.at[1];
            u64 p, q;
        #define PHILOX(n) p = a * 0xd2511f53UL; q = c * 0xcd9e8d57UL; \\
            a = (u32)(q >> 32) ^ b ^ (x + n * 0x9e3779b9U); c = (u32)(p >> 32) ^ d ^ (y + n * 0xbb67ae85U); b = q; d = p;
            PHILOX(0) PHILOX(1) PHILOX(2) PHILOX(3) PHILOX(4) PHILOX(5) PHILOX(6) PHILOX(7) PHILOX(8) PHILOX(9)
        #undef PHILOX
            counter.at[0] = a; counter.at[1] = b; counter.at[2] = c; counter.at[3] = d;
            return counter;
        }";
        let on_device = |source: &mut Source| {
            source.function(TEXT, &[<[u32; 4]>::LAYOUT, <[u32; 2]>::LAYOUT].map(Hole::Type))
        };
        // SAFETY: the text has the closure's signature, and touches no memory.
        unsafe { op(|(counter, key)| Ok(Self::block(counter, key)), on_device) }
    }
}

impl Philox {
    #[inline]
    fn block(counter: [u32; 4], [x, y]: [u32; 2]) -> [u32; 4] {
        (0..10_u32).fold(counter, |[a, b, c, d], round| {
            let (p, q) = (0xd251_1f53 * u64::from(a), 0xcd9e_8d57 * u64::from(c));
            let [x, y] = [(x, 0x9e37_79b9), (y, 0xbb67_ae85)]
                .map(|(key, step)| key.wrapping_add(round.wrapping_mul(step)));
            [(q >> 32) as u32 ^ b ^ x, q as u32, (p >> 32) as u32 ^ d ^ y, p as u32]
        })
    }
}

#[crate::device_fn]
impl Random {
    /// The start of a stream. The seed is the key, and the stream is the upper half of the counter.
    pub fn new(seed: u64, stream: u64) -> Self {
        Self { seed, stream, position: 0, words: [0; 4] }
    }

    /// Passes over `words` words of 32 bits at once.
    pub fn skip(&mut self, words: u64) {
        let position = self.position.wrapping_add(words);
        self.position = position & !3;
        for _ in 0..position % 4 {
            self.u32();
        }
    }

    /// Any `u32`, from one word.
    pub fn u32(&mut self) -> u32 {
        if self.position.is_multiple_of(4) {
            let (block, Self { seed, stream, .. }) = (self.position / 4, *self);
            let counter =
                [block as u32, (block >> 32) as u32, stream as u32, (stream >> 32) as u32];
            self.words = Philox::block(counter, [seed as u32, (seed >> 32) as u32]);
        }
        let [next, b, c, d] = self.words;
        (self.words, self.position) = ([b, c, d, 0], self.position.wrapping_add(1));
        next
    }

    /// Any `u64`, from two words, the low one first.
    pub fn u64(&mut self) -> u64 {
        self.u32() as u64 | (self.u32() as u64) << 32
    }

    /// An integer below `limit`, or 0 if that is 0, from two words. No chance is off by more than 2^-64.
    pub fn below(&mut self, limit: u32) -> u32 {
        let (low, high) = (self.u32() as u64 * limit as u64, self.u32() as u64 * limit as u64);
        ((high + (low >> 32)) >> 32) as u32
    }

    /// A multiple of 2^-24 in `0.0..1.0`, from one word.
    pub fn f32(&mut self) -> f32 {
        (self.u32() >> 8) as f32 * const { 1.0 / (1 << 24) as f32 }
    }

    /// A multiple of 2^-53 in `0.0..1.0`, from two words.
    pub fn f64(&mut self) -> f64 {
        (self.u64() >> 11) as f64 * const { 1.0 / (1_u64 << 53) as f64 }
    }

    /// A normal value of mean 0 and variance 1, from two words.
    pub fn normal_f32(&mut self) -> f32 {
        (-2.0 * (1.0 - self.f32()).ln()).sqrt() * (std::f32::consts::TAU * self.f32()).cos()
    }

    /// A normal value of mean 0 and variance 1, from four words.
    pub fn normal_f64(&mut self) -> f64 {
        (-2.0 * (1.0 - self.f64()).ln()).sqrt() * (std::f64::consts::TAU * self.f64()).cos()
    }
}
