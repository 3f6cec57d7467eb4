//! What a request takes as its buffer.

use crate::datatype::Sealed;
use crate::error::ensure;
use crate::{Buffer, BufferMut, Datatype, Result};

/// A `Vec`, which a request takes, or any borrowed [`Buffer`], which it copies to the host.
#[diagnostic::on_unimplemented(
    message = "a request cannot take a `{Self}`",
    note = "pass a `Vec` or an array of datatypes, or borrow a slice or a device vector"
)]
pub trait Payload<T>: Sealed {
    #[doc(hidden)]
    fn into_vec(self) -> Result<Vec<T>>;
}

macro_rules! owned {
    ($([$($generics:tt)*] $type:ty),*) => {$(
        impl<T: Datatype, $($generics)*> Payload<T> for $type {
            fn into_vec(self) -> Result<Vec<T>> {
                Ok(self.into())
            }
        }
    )*};
}

owned!([] Vec<T>, [] Box<[T]>, [const N: usize] [T; N]);

macro_rules! borrowed {
    ($($type:ty),*) => {$(
        impl<B: Buffer + ?Sized> Payload<B::Element> for $type {
            fn into_vec(self) -> Result<Vec<B::Element>> {
                self.with_slice(|values| Ok(values.to_vec()))
            }
        }
    )*};
}

borrowed!(&B, &mut B);

/// Overwrites the start of `buffer`.
pub fn copy_into<B: BufferMut + ?Sized>(values: &[B::Element], buffer: &mut B) -> Result<()> {
    let (len, room) = (values.len(), buffer.element_count());
    ensure!(len <= room, Length, "there are {len} elements, but the buffer holds {room}");
    // SAFETY: all are written, and are valid.
    unsafe {
        buffer.overwrite(len, |to| {
            to.write_copy_of_slice(values);
            Ok(())
        })
    }
}
