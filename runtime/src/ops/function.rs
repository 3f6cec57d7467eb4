//! Code that both the host and a device can run.

use std::fmt;
use std::marker::PhantomData;

use super::Reduction;
use super::builtin::Builtin;
use super::fault::Fault;
use super::source::{Hole, Source};
use crate::datatype::Sealed;
use crate::{Datatype, Error, Result};

/// What algorithms take in place of a closure: an [`op!`](crate::op), or a named op such as
/// [`Sum`](super::Sum). `Arguments` is a tuple.
///
/// ```
/// use hetero::{op, ops::Function};
///
/// fn scale_by(factor: f32) -> impl Function<(f32,), Output = f32> {
///     op!(|x: f32| factor * x)
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an op that takes `{Arguments}`",
    note = "wrap a closure in `hetero::op!(...)`, with a parameter for each input"
)]
pub trait Function<Arguments>: Copy + Sealed {
    /// What it returns.
    type Output: Datatype;

    /// Which named op it is. Those may take the elements in any order.
    #[doc(hidden)]
    const NAMED: Option<Builtin> = None;

    #[doc(hidden)]
    fn evaluate(&self, arguments: Arguments) -> Result<Self::Output, Fault>;

    /// Adds its C function to `source`, and names it.
    #[doc(hidden)]
    fn describe(&self, source: &mut Source) -> Hole;
}

/// What [`op!`](crate::op) makes. To name its type, write `impl` [`Function`].
pub struct Op<Arguments, Output, OnHost, OnDevice> {
    pub(super) on_host: OnHost,
    pub(super) on_device: OnDevice,
    pub(super) signature: PhantomData<fn(Arguments) -> Output>,
}

impl<A, R, H: Copy, D: Copy> Clone for Op<A, R, H, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A, R, H: Copy, D: Copy> Copy for Op<A, R, H, D> {}

impl<A, R, H, D> Sealed for Op<A, R, H, D> {}

impl<A, R, H, D> fmt::Debug for Op<A, R, H, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Op{} -> {}", std::any::type_name::<A>(), std::any::type_name::<R>())
    }
}

impl<A, R: Datatype, H, D> Function<A> for Op<A, R, H, D>
where
    H: Fn(A) -> Result<R, Fault> + Copy,
    D: Fn(&mut Source) -> Hole + Copy,
{
    type Output = R;

    // A debug build would keep the variables of all nested ops on its stack at once.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn evaluate(&self, arguments: A) -> Result<R, Fault> {
        (self.on_host)(arguments)
    }

    fn describe(&self, source: &mut Source) -> Hole {
        (self.on_device)(source)
    }
}

impl<T, H, D: Sync> Reduction<T> for Op<(T, T), T, H, D>
where
    H: Fn((T, T)) -> Result<T, Fault> + Sync,
{
    const BUILTIN: Option<Builtin> = None;

    fn combine(&self, left: T, right: T) -> T {
        (self.on_host)((left, right)).unwrap_or_else(|fault| panic!("{}", Error::from(fault)))
    }
}

macro_rules! call {
    ($($index:tt $type:ident)*) => {
        impl<$($type,)* R, OnHost, OnDevice> Op<($($type,)*), R, OnHost, OnDevice>
        where
            OnHost: Fn(($($type,)*)) -> Result<R, Fault>,
        {
            /// Runs the op once, on the host.
            #[allow(non_snake_case, clippy::too_many_arguments, reason = "one for each of the op's")]
            pub fn call(&self, $($type: $type),*) -> Result<R> {
                Ok((self.on_host)(($($type,)*))?)
            }
        }
    };
}

call!();
for_each_tuple!(call);
