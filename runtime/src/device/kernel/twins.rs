//! Elements that have no type of their own in C, and pass as the integers that they are.

use super::Global;

/// A vector or slice that a kernel can take for `C`s: one of that type, of `usize` for `u64`, of
/// `isize` for `i64`, or of `bool` for a `u8` that is only read.
pub trait Holds<C>: Global {}

// Two plain impls would leave rustc unable to infer the type of a vector of bare numbers. It tries
// the trait of a `dyn` type first, and the impls below only if that does not fit.
impl<C, B: Global + ?Sized> Holds<C> for B where dyn Takes<C, Yes = ()>: Takes<B::Element, Yes = ()> {}

#[diagnostic::on_unimplemented(message = "the kernel does not take elements of `{Element}` here")]
pub trait Takes<Element> {
    type Yes;
}

pub trait HasTwin<Element> {}

impl HasTwin<usize> for dyn Takes<u64, Yes = ()> {}
impl HasTwin<isize> for dyn Takes<i64, Yes = ()> {}
impl HasTwin<bool> for dyn Takes<u8, Yes = ()> {}

impl<Element, T: HasTwin<Element> + ?Sized> Takes<Element> for T {
    type Yes = ();
}
