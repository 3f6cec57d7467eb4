//! How the code that `op!` generates has rustc infer and check its types.

use std::marker::PhantomData;

use super::arithmetic::{Float, Integer, Number};
use super::fault::{Cause, Fault};
use super::source::{Hole, Source};
use super::{Comparable, Function, Op};
use crate::Datatype;
use crate::datatype::Sealed;

/// The type of one value in an op, which is made outside of the closure and inferred inside it.
#[derive(Debug)]
pub struct Slot<T>(PhantomData<fn(T) -> T>);

impl<T> Clone for Slot<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Slot<T> {}

impl<T> Slot<T> {
    /// A slot of a type that is not known yet.
    #[expect(clippy::new_without_default, reason = "only generated code makes one")]
    #[inline(always)]
    pub fn new() -> Self {
        Self(PhantomData)
    }

    /// Says that `value` has this type.
    #[inline(always)]
    pub fn tie(self, value: T) -> T {
        value
    }

    /// The slot of a value's type.
    pub fn of(_: T) -> Self {
        Self::new()
    }

    /// A value of the type, for code that is only type-checked.
    pub fn imagine(self) -> T {
        unreachable!()
    }

    /// The type's name in C.
    pub fn name(self) -> Hole
    where
        T: Datatype,
    {
        Hole::Type(T::LAYOUT)
    }

    /// `as`, in C.
    pub fn cast_to<U: Datatype>(self, _: Slot<U>) -> Hole
    where
        T: Datatype,
    {
        Hole::Cast(T::LAYOUT, U::LAYOUT)
    }

    /// Says that another slot is of the same type.
    #[inline(always)]
    pub fn same(self, _: Self) -> Self {
        self
    }
}

/// What a variable's own name stands for in the host's closure.
#[derive(Clone, Copy, Debug)]
pub struct Variable<const MARK: usize>;

/// Gives a closure its signature.
pub fn on_host<A, R, F: Fn(A) -> Result<R, Fault>>(closure: F) -> F {
    closure
}

/// Joins the two halves of an op.
///
/// # Safety
///
/// The C function must take `A`, return a valid `R`, and touch only memory that is its own.
pub unsafe fn op<A, R, H, D>(on_host: H, on_device: D) -> Op<A, R, H, D>
where
    H: Fn(A) -> Result<R, Fault>,
    D: Fn(&mut Source) -> Hole,
{
    Op { on_host, on_device, signature: PhantomData }
}

/// Describes `function` for these arguments and this result.
pub fn describe<A, R>(
    function: &impl Function<A, Output = R>,
    source: &mut Source,
    _: Slot<A>,
    _: Slot<R>,
) -> Hole {
    source.call(false, |source| function.describe(source))
}

/// Lets only what threads can share through.
pub fn shareable<T: Sync + ?Sized>(_: &T) {}

/// A number, in C.
pub fn number(number: usize) -> Hole {
    Hole::Number(number)
}

/// Checks the argument of `step_by`.
#[inline(always)]
pub fn step(step: usize) -> Result<usize, Fault> {
    if step > 0 { Ok(step) } else { Err(Cause::Domain.into()) }
}

/// Whether that can fail, given the step if it is a constant.
pub fn step_may_fail(step: Option<usize>) -> bool {
    step.is_none_or(|it| it == 0)
}

/// What a device can convert to.
#[diagnostic::on_unimplemented(
    message = "an op converts only between numbers of up to 64 bits, not `{Self}`"
)]
pub trait Scalar: Datatype + Sealed {}

impl<T: Number> Scalar for T {}
impl Scalar for bool {}
impl Scalar for char {}

macro_rules! checks {
    ($($name:ident: $bound:ident),*) => {$(
        #[doc = concat!("Lets only a [`", stringify!($bound), "`] through.")]
        #[inline(always)]
        pub fn $name<T: $bound>(value: T) -> T {
            value
        }
    )*};
}

checks!(scalar: Scalar, integer: Integer, float: Float, comparable: Comparable);
