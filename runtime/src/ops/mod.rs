//! Functions that run on the host, on devices and in reductions across ranks.

pub(crate) mod arithmetic;
pub(crate) mod assumptions;
mod builtin;
pub(crate) mod calls;
pub(crate) mod fault;
pub(crate) mod function;
mod methods;
pub(crate) mod order;
pub(crate) mod source;
pub(crate) mod tables;
pub(crate) mod typing;

pub use arithmetic::{Float, Integer, Number};
pub use builtin::{BitAnd, BitOr, BitXor, Max, Min, Product, Sum};
pub use function::{Function, Op};
pub use methods::device_methods;
pub use order::Comparable;

/// An associative way to combine two `T`s into one. It need not be commutative.
///
/// Only the unit structs of this module, [`op!`](crate::op)s and closures such as
/// `|a: T, b: T| ...` have it. It is `Sync` so that it cannot hold a communicator, since MPI
/// forbids communication inside a reduction.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot combine two `{T}`s",
    note = "use an op of `hetero::ops` on numbers, or a closure with typed parameters: `|a: {T}, b: {T}| ...`",
    note = "a tuple may have up to 12 fields"
)]
pub trait Reduction<T>: Sync {
    /// No other crate can name this type, which seals the trait. A supertrait would not, since
    /// `impl Reduction<Own> for Sum` is on a type of ours.
    #[doc(hidden)]
    const BUILTIN: Option<builtin::Builtin>;

    #[doc(hidden)]
    fn combine(&self, left: T, right: T) -> T;
}

impl<T, F: Fn(T, T) -> T + Sync> Reduction<T> for F {
    const BUILTIN: Option<builtin::Builtin> = None;

    fn combine(&self, left: T, right: T) -> T {
        self(left, right)
    }
}

pub(crate) use builtin::Builtin;
