//! Running one call in both places.

use std::fmt::Debug;
use std::sync::LazyLock;

use hetero::ops::Comparable;
use hetero::{Datatype, Device, DeviceSliceMut, DeviceVec};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

pub static DEVICE: LazyLock<Device> = LazyLock::new(|| Device::new().unwrap());

/// Lengths around the sizes of groups, tiles and parts. Slow drivers get fewer.
pub fn lengths() -> Vec<usize> {
    match DEVICE.info().platform.as_str() {
        "Oclgrind" => vec![0, 1, 257, 1001],
        "rusticl" => vec![0, 1, 2, 255, 3841, 70_001],
        _ => (0..=300).chain([1791, 1792, 3840, 3841, 70_001]).collect(),
    }
}

pub trait Element: Comparable + Debug + PartialOrd {
    fn from_bits(bits: u64) -> Self;
}

macro_rules! elements {
    ($($type:ty),*) => {$(
        impl Element for $type {
            fn from_bits(bits: u64) -> Self {
                bits as Self
            }
        }
    )*};
}

elements!(i8, u8, i16, u16, i32, u32, i64, u64, usize);

#[hetero::datatype]
#[derive(Debug, PartialEq, PartialOrd)]
pub struct Padded {
    pub tag: u8,
    pub wide: u64,
    pub rest: [i16; 3],
}

impl Comparable for Padded {}

impl Element for Padded {
    fn from_bits(bits: u64) -> Self {
        Self {
            tag: bits as u8 % 16,
            wide: bits >> 3,
            rest: [8, 24, 40].map(|at| (bits >> at) as i16),
        }
    }
}

/// The same values in every run, whose bits are within `mask`.
pub fn random<T: Element>(len: usize, mask: u64) -> Vec<T> {
    let seed: Vec<_> = [len as u64, mask, 1, 2].iter().flat_map(|it| it.to_le_bytes()).collect();
    let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &seed);
    (0..len).map(|_| T::from_bits(rng.next_u64() & mask)).collect()
}

/// Values on the device, at an offset, between others that nothing may change.
pub struct Fenced<T: Datatype> {
    vector: DeviceVec<T>,
    fence: Vec<T>,
}

impl<T: Datatype + Debug> Fenced<T> {
    pub fn new(values: &[T]) -> Self {
        let fence = Vec::from_iter(values.iter().rev().take(1 + values.len() % 5).copied());
        let vector = DeviceVec::from_slice(&DEVICE, &[&fence, values, &fence].concat()).unwrap();
        Self { vector, fence }
    }

    pub fn inside(&mut self) -> DeviceSliceMut<'_, T> {
        self.vector.slice_mut(self.fence.len()..self.vector.len() - self.fence.len())
    }

    #[track_caller]
    pub fn into_vec(mut self) -> Vec<T> {
        let (all, width) = (self.vector.to_vec().unwrap(), self.fence.len());
        let fences = [&all[..width], &all[all.len() - width..]];
        assert_eq!(format!("{fences:?}"), format!("{:?}", [&self.fence; 2]), "a fence has changed");
        self.inside().to_vec().unwrap()
    }
}

/// Evaluates the body on host slices and on device slices of the named values, and gives, for each
/// place, its result followed by what the slices then hold.
macro_rules! in_each_place {
    ($($name:ident = $values:expr),* => $body:expr) => {{
        let ($(mut $name,)*) = ($($values.to_vec(),)*);
        let on_device = {
            $(let mut $name = $crate::support::Fenced::new(&$name);)*
            let result = {
                $(let $name = &mut $name.inside();)*
                $body
            };
            (result, $($name.into_vec()),*)
        };
        let result = {
            $(let $name = &mut $name[..];)*
            $body
        };
        [(result, $($name),*), on_device]
    }};
}

/// Like `in_each_place`, for a call that must succeed and do the same in both.
macro_rules! both {
    ($($name:ident = $values:expr),* => $call:expr) => {{
        let [on_host, on_device] = in_each_place!($($name = $values),* => $call.unwrap());
        assert!(on_host == on_device, "host:   {:.2000}\ndevice: {:.2000}", format!("{on_host:?}"), format!("{on_device:?}"));
        on_host
    }};
}

/// Checks that the op gives, in both places, the results of the plain closure.
macro_rules! as_in_rust {
    ($inputs:expr, $($closure:tt)*) => {{
        let inputs = $inputs;
        let expected: Vec<_> = inputs.iter().copied().map($($closure)*).collect();
        let mut wrong = expected.clone();
        wrong.rotate_left(1);
        for (_, _, found) in in_each_place!(input = inputs, output = wrong => {
            hetero::algo::transform(&*input, output, hetero::op!($($closure)*)).unwrap()
        }) {
            // As text, so that NaNs are equal and zeros have signs.
            for ((input, found), expected) in inputs.iter().zip(&found).zip(&expected) {
                assert_eq!(format!("{found:?}"), format!("{expected:?}"), "for {input:?}");
            }
        }
    }};
}

pub fn pairs<A: Copy, B: Copy>(left: &[A], right: &[B]) -> Vec<(A, B)> {
    left.iter().flat_map(|&a| right.iter().map(move |&b| (a, b))).collect()
}
