//! How the code that `op!` generates has rustc confirm that a name means what it seems to.

/// A device function, and what its name stands for where an op calls it.
///
/// Nothing can name the type of a function, so only an auto trait, which shows through an
/// `impl Trait`, can say that two are the same.
#[derive(Debug)]
pub struct ShadowedDeviceFunction<Marked, Called>(pub Marked, pub Called);

impl<F> Unpin for ShadowedDeviceFunction<F, F> {}

/// Takes a [`ShadowedDeviceFunction`] of one function.
pub fn not_shadowed(_: impl Unpin) {}

/// Takes two names of one function.
pub fn same_function<F>(first: F, _: F) -> F {
    first
}

/// What the decoys below return. Each is the last method of its name that rustc tries before the
/// inherent one, so a user's trait that would be called instead clashes with it or takes its place.
#[derive(Debug)]
pub struct InherentMethod;

/// A decoy for the `len` of an array.
#[expect(clippy::len_without_is_empty, reason = "it is never called")]
pub trait ArrayLen {
    /// Comes just before the array is taken for a slice.
    fn len(&mut self) -> InherentMethod {
        InherentMethod
    }
}

impl<A: super::tables::Indexed> ArrayLen for A {}

/// A decoy for the `total_cmp` of a float.
pub trait TotalCmp: Sized {
    /// Comes just before the float is borrowed.
    fn total_cmp(self) -> InherentMethod {
        InherentMethod
    }
}

impl<T: super::Float> TotalCmp for T {}
