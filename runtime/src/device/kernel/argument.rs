//! What kernels take.

use std::marker::PhantomData;

use crate::Datatype;
use crate::datatype::Sealed;
use crate::device::memory::Range;
use crate::device::stream::{Resource, Use};
use crate::device::{Device, DeviceSlice};

/// What a `global const T *` or `constant T *` parameter takes: a device vector or slice.
///
/// An empty one arrives as a null pointer.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not in a device's memory",
    note = "pass a `DeviceVec` or a slice of one"
)]
pub trait Global: Sealed {
    /// The type of the elements.
    type Element: Datatype;

    #[doc(hidden)]
    fn view(&self) -> DeviceSlice<'_, Self::Element>;
}

/// What a `global T *` parameter takes: a device vector, a mutable slice, or an [`Aliased`].
#[diagnostic::on_unimplemented(
    message = "the kernel may write to this buffer, which `{Self}` does not allow",
    note = "pass a `DeviceVec` or its `slice_mut`, or make the kernel's pointer `const`"
)]
pub trait GlobalMut: Global {}

/// One of two views of the same elements, from [`aliased`](crate::DeviceVec::aliased), which only
/// a kernel can use.
#[derive(Clone, Copy, Debug)]
pub struct Aliased<'a, T: Datatype>(pub(crate) DeviceSlice<'a, T>);

impl<T: Datatype> Sealed for Aliased<'_, T> {}

impl<T: Datatype> Global for Aliased<'_, T> {
    type Element = T;

    fn view(&self) -> DeviceSlice<'_, T> {
        self.0
    }
}

impl<T: Datatype> GlobalMut for Aliased<'_, T> {}

impl<B: Global + ?Sized> Global for &B {
    type Element = B::Element;

    fn view(&self) -> DeviceSlice<'_, B::Element> {
        B::view(self)
    }
}

impl<B: Global + ?Sized> Global for &mut B {
    type Element = B::Element;

    fn view(&self) -> DeviceSlice<'_, B::Element> {
        B::view(self)
    }
}

impl<B: GlobalMut + ?Sized> GlobalMut for &mut B {}

/// What a `local T *` parameter takes: uninitialised room that each work-group gets for itself.
#[derive(Clone, Copy, Debug)]
pub struct Local<T>(usize, PhantomData<T>);

impl<T: Datatype> Local<T> {
    /// Room for `len` elements.
    pub fn new(len: usize) -> Self {
        Self(len, PhantomData)
    }
}

/// One argument of a launch.
#[derive(Clone, Copy, Debug)]
pub struct Argument<'a>(pub(in crate::device) Kind<'a>);

#[derive(Clone, Copy, Debug)]
pub(in crate::device) enum Kind<'a> {
    Value {
        start: *const u8,
        size: usize,
    },
    /// Something that the driver owns. Only a buffer may be null, or have `bytes`: an offset and a length.
    Object {
        owner: &'a Device,
        resource: Option<&'a Resource>,
        bytes: Option<(usize, usize)>,
        writes: bool,
    },
    Local {
        size: usize,
    },
    /// The same as in this kernel's last launch. Only OpenCL remembers that.
    #[cfg(feature = "opencl")]
    Unchanged,
}

impl<'a> Argument<'a> {
    /// For a parameter that is passed by value.
    #[inline]
    pub fn value<T: Datatype>(value: &'a T) -> Self {
        Self::bytes(std::slice::from_ref(value))
    }

    #[inline]
    pub(crate) fn bytes<T>(values: &'a [T]) -> Self {
        Self(Kind::Value { start: values.as_ptr().cast(), size: size_of_val(values) })
    }

    /// For a `global` or `constant` pointer.
    #[inline]
    pub fn buffer<B: Global + ?Sized>(buffer: &'a B, writes: bool) -> Self {
        let view = buffer.view();
        let (resource, bytes) =
            view.range().map_or((None, (0, 0)), |it| (Some(it.buffer), (it.offset, it.len)));
        Self(Kind::Object { owner: view.device, resource, bytes: Some(bytes), writes })
    }

    /// For a `local` pointer.
    #[inline]
    pub fn local<T>(Local(len, _): Local<T>) -> Self {
        // Drivers refuse a size of zero.
        Self(Kind::Local { size: len.saturating_mul(size_of::<T>()).max(1) })
    }

    /// A whole buffer, or another of the driver's objects.
    pub(crate) fn object(owner: &'a Device, resource: Option<&'a Resource>, writes: bool) -> Self {
        Self(Kind::Object { owner, resource, bytes: None, writes })
    }

    #[inline]
    pub(super) fn used(&self) -> Option<Use<'a>> {
        let Kind::Object { resource, writes, .. } = self.0 else { return None };
        Some((resource?, writes))
    }

    /// Its bytes, if it is a buffer of `device` that has some.
    pub(super) fn range(&self, device: &Device) -> Option<Range<'a>> {
        let Kind::Object { owner, resource, bytes, .. } = self.0 else { return None };
        let (buffer, (offset, len)) = resource.zip(bytes).filter(|_| owner.id() == device.id())?;
        Some(Range { buffer, offset, len })
    }
}
