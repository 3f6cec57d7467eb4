//! One description of a type, from which its MPI datatype, its packer and its C declarations come.

mod blank;
mod buffer;
pub(crate) mod c;
#[macro_use]
mod impls;
mod layout;
pub(crate) mod pack;
pub(crate) mod runs;

pub use blank::blank;
pub use buffer::{Buffer, BufferMut, Resizable};
pub(crate) use buffer::{Download, Exposed, Sealed};
pub use layout::{Field, Layout, Scalar, Shape};
pub(crate) use layout::{mix, short_name};

/// Plain data, which can be sent to another rank and kept on a device.
///
/// Numbers, `bool`, `char`, `PhantomData`, and arrays and tuples of up to 12 datatypes have it.
/// Give it to a struct or a field-less enum with [`#[datatype]`](macro@crate::datatype) or
/// [`#[derive(Datatype)]`](macro@crate::Datatype).
///
/// # Safety
///
/// The hidden items must describe the type exactly. Only the derive may implement this trait.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not plain data that hetero can send or keep on a device",
    label = "not a `Datatype`",
    note = "put `#[hetero::datatype]` on a struct or field-less enum of your own",
    note = "for a `Vec`, `String`, `Box` or reference, use an array, or send the contents as a message of their own",
    note = "a tuple may have up to 12 fields: past that, use a struct or nest tuples"
)]
pub unsafe trait Datatype: Copy + 'static {
    #[doc(hidden)]
    const LAYOUT: &'static Layout;

    /// Shows `visitor` each field or element, in declaration order.
    ///
    /// This repeats `LAYOUT` as code, which the optimiser turns into straight-line copies.
    #[doc(hidden)]
    #[inline]
    fn visit_fields(_visitor: &mut impl Visitor) {}

    /// Whether an enum has a variant of this discriminant. The derive makes it a `match`, but for an
    /// enum with generics, whose variants no constant can name.
    #[doc(hidden)]
    #[inline]
    fn has_discriminant(value: i128) -> bool {
        matches!(Self::LAYOUT.shape, Shape::Enum { variants, .. } if variants.iter().any(|it| it.1 == value))
    }
}

/// Something done to each field of a [`Datatype`].
pub trait Visitor {
    /// Takes a field of type `T`, which lies `offset` bytes into its parent.
    fn field<T: Datatype>(&mut self, offset: usize);
}
