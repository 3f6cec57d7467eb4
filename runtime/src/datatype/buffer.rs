//! Where MPI and the device meet: anything whose elements the host can see as a slice.

use std::any::Any;
use std::mem::MaybeUninit;
use std::ptr;

use super::Datatype;
use crate::Result;

/// Keeps a public trait from being implemented outside this crate.
pub trait Sealed {}

/// Elements that a blocking call can send: a slice, `Vec`, array, device vector or device slice.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a buffer of `Datatype`s",
    note = "pass a slice, `Vec`, array or device vector, or use the call's `_value` form for one value"
)]
pub trait Buffer: Sealed {
    /// The type of the elements.
    type Element: Datatype;

    #[doc(hidden)]
    fn element_count(&self) -> usize;

    #[doc(hidden)]
    fn with_slice<R>(&self, read: impl FnOnce(&[Self::Element]) -> Result<R>) -> Result<R>;

    /// Waits until nothing uses the elements, and gives their address, if they are on a CUDA device.
    #[doc(hidden)]
    fn expose(&self) -> Option<Result<Exposed>> {
        None
    }
}

/// Elements on a CUDA device, which a library may use for as long as this lives.
#[derive(Debug)]
pub struct Exposed {
    pub(crate) start: *mut u8,
    pub(crate) download: Download,
    /// Keeps the device's context current.
    pub(crate) _guard: Box<dyn Any>,
}

/// Copies so many exposed bytes to the host.
pub(crate) type Download = unsafe fn(from: *const u8, to: *mut u8, len: usize) -> Result<()>;

/// A [`Buffer`] that a blocking call can receive into.
pub trait BufferMut: Buffer {
    #[doc(hidden)]
    fn with_slice_mut<R>(
        &mut self,
        write: impl FnOnce(&mut [Self::Element]) -> Result<R>,
    ) -> Result<R>;

    /// Shows the first `len` elements for writing only, so that a device need not hand them over.
    /// It panics if there are fewer.
    ///
    /// # Safety
    ///
    /// `write` must store only valid values, and must store all `len` unless it fails.
    #[doc(hidden)]
    unsafe fn overwrite(
        &mut self,
        len: usize,
        write: impl FnOnce(&mut [MaybeUninit<Self::Element>]) -> Result<()>,
    ) -> Result<()>;
}

/// A [`Buffer`] that can take any length: a `Vec` or a device vector.
pub trait Resizable: BufferMut {
    #[doc(hidden)]
    fn assign(&mut self, values: Vec<Self::Element>) -> Result<()>;
}

impl<T: Datatype> Resizable for Vec<T> {
    fn assign(&mut self, values: Self) -> Result<()> {
        *self = values;
        Ok(())
    }
}

macro_rules! host_buffers {
    ($([$($generics:tt)*] $type:ty),*) => {$(
        impl<T, $($generics)*> Sealed for $type {}

        impl<T: Datatype, $($generics)*> Buffer for $type {
            type Element = T;

            #[inline]
            fn element_count(&self) -> usize {
                self.len()
            }

            #[inline]
            fn with_slice<R>(&self, read: impl FnOnce(&[T]) -> Result<R>) -> Result<R> {
                read(self)
            }
        }

        impl<T: Datatype, $($generics)*> BufferMut for $type {
            #[inline]
            fn with_slice_mut<R>(&mut self, write: impl FnOnce(&mut [T]) -> Result<R>) -> Result<R> {
                write(self)
            }

            #[inline]
            unsafe fn overwrite(
                &mut self,
                len: usize,
                write: impl FnOnce(&mut [MaybeUninit<T>]) -> Result<()>,
            ) -> Result<()> {
                // SAFETY: the layouts are the same, and `write` leaves the elements valid.
                write(unsafe { &mut *(ptr::from_mut(&mut self[..len]) as *mut [MaybeUninit<T>]) })
            }
        }
    )*};
}

host_buffers!([] [T], [] Vec<T>, [] Box<[T]>, [const N: usize] [T; N]);

macro_rules! references {
    ($($type:ty),*) => {$(
        impl<B: Sealed + ?Sized> Sealed for $type {}

        impl<B: Buffer + ?Sized> Buffer for $type {
            type Element = B::Element;

            #[inline]
            fn element_count(&self) -> usize {
                B::element_count(self)
            }

            #[inline]
            fn with_slice<R>(&self, read: impl FnOnce(&[B::Element]) -> Result<R>) -> Result<R> {
                B::with_slice(self, read)
            }

            #[inline]
            fn expose(&self) -> Option<Result<Exposed>> {
                B::expose(self)
            }
        }
    )*};
}

references!(&B, &mut B);

impl<B: BufferMut + ?Sized> BufferMut for &mut B {
    #[inline]
    fn with_slice_mut<R>(
        &mut self,
        write: impl FnOnce(&mut [B::Element]) -> Result<R>,
    ) -> Result<R> {
        B::with_slice_mut(self, write)
    }

    #[inline]
    unsafe fn overwrite(
        &mut self,
        len: usize,
        write: impl FnOnce(&mut [MaybeUninit<B::Element>]) -> Result<()>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { B::overwrite(self, len, write) }
    }
}
