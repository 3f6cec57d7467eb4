//! What is sent.

use std::fmt::Debug;

use mpi::traits::Equivalence;

use crate::baseline::Kind;

pub trait Element: hetero::Datatype + PartialEq + Debug {
    const KIND: Kind;
    /// The same data, as a user of the `mpi` crate defines it.
    type Twin: Equivalence + Default + Clone;

    fn numbered(number: usize) -> Self;

    fn sequence(len: usize) -> Vec<Self> {
        (0..len).map(Self::numbered).collect()
    }
}

#[hetero::datatype]
#[derive(Debug, PartialEq)]
pub struct Reading {
    count: i32,
    mean: f64,
    samples: [f64; 4],
    gain: f32,
}

/// With a [`Reading`], 53 bytes of data in 64.
#[hetero::datatype]
#[derive(Debug, PartialEq)]
pub struct Labelled<T> {
    label: [u8; 5],
    value: T,
}

#[derive(Clone, Default, Equivalence)]
#[repr(C)]
pub struct ReadingTwin {
    count: i32,
    mean: f64,
    samples: [f64; 4],
    gain: f32,
}

#[derive(Clone, Default, Equivalence)]
#[repr(C)]
pub struct LabelledTwin {
    label: [u8; 5],
    value: ReadingTwin,
}

impl Element for Labelled<Reading> {
    const KIND: Kind = Kind::Labelled;
    type Twin = LabelledTwin;

    fn numbered(number: usize) -> Self {
        let samples = [1.1, 2.2, 3.3, 4.4];
        let value = Reading { count: number as i32, mean: 5.6, samples, gain: 8.2 };
        Self { label: *b"probe", value }
    }
}

impl Element for f64 {
    const KIND: Kind = Kind::Doubles;
    type Twin = Self;

    fn numbered(number: usize) -> Self {
        number as f64
    }
}
