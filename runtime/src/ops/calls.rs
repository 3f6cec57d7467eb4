//! How an op calls a method, an associated function or an operator, of a type that only rustc knows.

#![allow(missing_docs, reason = "only generated code names these")]

use super::Function;
use super::fault::Fault;
use super::source::{Callee, Hole, Source};
use super::typing::Slot;
use crate::Datatype;
use crate::datatype::Sealed;

/// What stands for a function's name in [`HasFunction`]: its FNV-1a hash.
pub const fn id(name: &str) -> u128 {
    let (mut hash, mut rest) = (0x6c62_272e_07bb_0142_62b8_2175_6295_c58d_u128, name.as_bytes());
    while let [byte, more @ ..] = rest {
        (hash, rest) = ((hash ^ *byte as u128).wrapping_mul(1 << 88 | 0x13b), more);
    }
    hash
}

/// A type with a method or associated function that ops may call. A method's `Arguments` start
/// with its receiver.
///
/// # Safety
///
/// Only hetero and `#[device_fn]` may implement it.
#[diagnostic::on_unimplemented(
    message = "an op cannot call this function of `{Self}`, or not with these arguments",
    note = "for a type of your own, put `#[hetero::device_fn]` on the `impl` that has the function",
    note = "`hetero::ops::device_methods` lists the methods of numbers"
)]
pub unsafe trait HasFunction<const NAME: u128, Arguments>: Sized {
    /// What its op returns.
    type Returned: Datatype;
    type Receiver: Receiver<Self, Self::Returned>;

    fn op() -> impl Function<Arguments, Output = Self::Returned>;

    /// Whether it cannot fail for any receiver, given the other arguments.
    fn never_fails(_arguments: impl Fn(Self) -> Arguments) -> bool {
        false
    }
}

/// How a function takes `self`.
pub trait Receiver<T, Returned>: Sealed {
    type Output: Datatype;
    const IS_CHANGED: bool;

    /// The new receiver, and the function's own result.
    fn split(returned: Returned) -> (Option<T>, Self::Output);
}

/// `self`, `&self`, or none.
#[derive(Debug)]
pub enum Unchanged {}

/// `&mut self`. The op returns the new receiver in front of its result.
#[derive(Debug)]
pub enum Changed {}

impl Sealed for Unchanged {}
impl Sealed for Changed {}

impl<T, R: Datatype> Receiver<T, R> for Unchanged {
    type Output = R;
    const IS_CHANGED: bool = false;

    #[inline(always)]
    fn split(returned: R) -> (Option<T>, R) {
        (None, returned)
    }
}

impl<T, R: Datatype> Receiver<T, (T, R)> for Changed {
    type Output = R;
    const IS_CHANGED: bool = true;

    #[inline(always)]
    fn split((new, output): (T, R)) -> (Option<T>, R) {
        (Some(new), output)
    }
}

#[diagnostic::on_unimplemented(
    message = "this method takes `&mut self`, but the op cannot change its receiver",
    note = "call it on a `let mut` variable of the op's own: a captured value is a copy that all elements share"
)]
pub trait LeavesAlone {}

impl LeavesAlone for Unchanged {}

type OutputOf<T, const NAME: u128, A> = <<T as HasFunction<NAME, A>>::Receiver as Receiver<
    T,
    <T as HasFunction<NAME, A>>::Returned,
>>::Output;

/// The function `NAME` of a type.
#[derive(Debug)]
pub struct Named<const NAME: u128>;

impl<const NAME: u128> Named<NAME> {
    #[inline(always)]
    pub fn evaluate<T: HasFunction<NAME, A>, A>(
        _: Slot<T>,
        _: Slot<A>,
        arguments: A,
    ) -> Result<(Option<T>, OutputOf<T, NAME, A>), Fault> {
        T::op().evaluate(arguments).map(T::Receiver::split)
    }

    /// Chooses between copies of the receiver from before the arguments and from after them.
    #[inline(always)]
    pub fn receiver<T: HasFunction<NAME, A>, A>(_: Slot<T>, _: Slot<A>, before: T, after: T) -> T {
        if T::Receiver::IS_CHANGED { after } else { before }
    }

    pub fn leaves_alone<T: HasFunction<NAME, A, Receiver: LeavesAlone>, A>(_: Slot<T>, _: Slot<A>) {
    }

    /// `constants` gives the arguments, if all but the receiver are known.
    pub fn describe<T: HasFunction<NAME, A>, A>(
        _: Slot<T>,
        _: Slot<A>,
        constants: Option<&dyn Fn(T) -> A>,
        source: &mut Source,
    ) -> Hole {
        source.call(constants.is_some_and(T::never_fails), |source| T::op().describe(source))
    }

    pub fn is_changed<T: HasFunction<NAME, A>, A>(_: Slot<T>, _: Slot<A>) -> Hole {
        Hole::Number(T::Receiver::IS_CHANGED.into())
    }

    pub fn returned<T: HasFunction<NAME, A>, A>(_: Slot<T>, _: Slot<A>) -> Hole {
        Slot::<T::Returned>::new().name()
    }
}

/// Gives the type of a path such as `Point::new`, whose generic arguments may be left out.
pub trait Owner: Sized {
    #[inline(always)]
    fn __hetero_slot() -> Slot<Self> {
        Slot::new()
    }
}

impl<T> Owner for T {}

/// A type with the operator `Sign`, which is one of the `signs`. One that is unary has `()` on its
/// right, and one that assigns gives the new value.
///
/// # Safety
///
/// Only hetero and `#[device_fn]` may implement it.
#[diagnostic::on_unimplemented(
    message = "an op has no `{Sign}` for `{Self}` and `{Right}`",
    note = "for a type of your own, put `#[hetero::device_fn]` on the `impl` of the operator"
)]
pub unsafe trait Operator<Sign, Right>: Sized {
    type Result: Datatype;

    fn evaluate(self, right: Right) -> Result<Self::Result, Fault>;

    /// `right` is given if it is a constant.
    fn describe(right: Option<Right>, source: &mut Source) -> Callee;
}

#[inline(always)]
pub fn operate<Sign, L: Operator<Sign, R>, R>(
    _: Sign,
    left: L,
    right: R,
) -> Result<L::Result, Fault> {
    left.evaluate(right)
}

/// A macro of two arguments, of which a unary operator ignores the second.
pub fn describe_operator<Sign, L: Operator<Sign, R>, R: 'static>(
    _: Sign,
    _: Slot<L>,
    _: Slot<R>,
    right: Option<R>,
    source: &mut Source,
) -> Hole {
    let is_binary = std::any::TypeId::of::<R>() != std::any::TypeId::of::<()>();
    source.call(false, |source| Hole::Operator(L::describe(right, source), is_binary))
}

/// Where `#[device_fn]` keeps the op of an [`Operator`].
pub trait Overloaded<Sign, Right>: Operator<Sign, Right> {
    fn op() -> impl Function<(Self, Right), Output = Self::Result>;
}

/// The C function of an operator that is an op.
pub fn callee<A>(op: impl Function<A>, source: &mut Source) -> Callee {
    Callee::of(op.describe(source))
}

/// What a call of a function without `#[device_fn]` finds instead of its twin.
#[derive(Debug)]
pub enum Unmarked {}

#[diagnostic::on_unimplemented(
    message = "an op cannot call `{Self}`, which is not marked `#[hetero::device_fn]`"
)]
pub trait Marked: Sealed {}

impl Unmarked {
    pub const A_DEVICE_FUNCTION_CANNOT_CALL_ITSELF: () = ();

    pub fn op<F>() -> F {
        unreachable!()
    }

    pub fn compare_with<A, R>(_: impl Marked, _: Slot<A>, _: Slot<R>) {}
}

/// What the plain form of a generic device function returns.
#[inline(always)]
#[track_caller]
pub fn or_panic<A, F: Function<A>>(op: F, arguments: A) -> F::Output {
    match op.evaluate(arguments) {
        Ok(output) => output,
        Err(fault) => panic!("{}", crate::Error::from(fault)),
    }
}
