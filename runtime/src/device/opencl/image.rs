//! Images and samplers, for kernels that take them.

use std::marker::PhantomData;
use std::ptr::null_mut;

use super::devices::ImageLimits;
use super::{Handle, Kind, cl, create, enqueue, quirks};
use crate::datatype::Sealed;
use crate::device::Resource;
use crate::device::kernel::Argument;
use crate::error::{Result, ensure, error};
use crate::vector::Half;
use crate::{Datatype, Device};

/// An image of `D` dimensions in a device's memory. Its pixels run fastest along the first.
///
/// ```
/// # let device = hetero::Device::new()?;
/// let image = hetero::image::Image2d::from_slice(&device, &[0.0_f32, 0.5, 1.0, 1.5], [2, 2])?;
/// assert_eq!(image.to_vec()?[2], 1.0);
/// # Ok::<(), hetero::Error>(())
/// ```
#[derive(Debug)]
pub struct Image<P, const D: usize, K = Plain> {
    handle: Resource,
    /// What holds the pixels of an image that is [`InBuffer`].
    _buffer: Option<Handle>,
    size: [usize; D],
    device: Device,
    pixel: PhantomData<(P, K)>,
}

/// What an `image1d_t` parameter takes.
pub type Image1d<P> = Image<P, 1>;
/// What an `image2d_t` parameter takes.
pub type Image2d<P> = Image<P, 2>;
/// What an `image3d_t` parameter takes.
pub type Image3d<P> = Image<P, 3>;
/// What an `image1d_array_t` parameter takes. Its size is the width and the number of layers.
pub type Image1dArray<P> = Image<P, 2, Layered>;
/// What an `image2d_array_t` parameter takes. Its size ends with the number of layers.
pub type Image2dArray<P> = Image<P, 3, Layered>;
/// What an `image1d_buffer_t` parameter takes. It can be far longer than an [`Image1d`].
pub type Image1dBuffer<P> = Image<P, 1, InBuffer>;

/// How the pixels of an image are kept.
pub trait ImageKind: Sealed {
    /// OpenCL's type for each number of dimensions, or 0.
    #[doc(hidden)]
    const TYPES: [u32; 3];
}

macro_rules! kinds {
    ($($(#[$doc:meta])* $name:ident = $types:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Debug)]
        pub enum $name {}

        impl Sealed for $name {}

        impl ImageKind for $name {
            const TYPES: [u32; 3] = $types;
        }
    )*};
}

kinds! {
    /// A sampler works along every dimension.
    Plain = [cl::CL_MEM_OBJECT_IMAGE1D, cl::CL_MEM_OBJECT_IMAGE2D, cl::CL_MEM_OBJECT_IMAGE3D];
    /// The last dimension counts separate images.
    Layered = [0, cl::CL_MEM_OBJECT_IMAGE1D_ARRAY, cl::CL_MEM_OBJECT_IMAGE2D_ARRAY];
    /// The pixels lie side by side, and no sampler works.
    InBuffer = [cl::CL_MEM_OBJECT_IMAGE1D_BUFFER, 0, 0];
}

/// A channel, or an array of two or four: red, green, blue and alpha.
///
/// | Channel | Read it with |
/// |---|---|
/// | `f32`, [`Half`], [`Normalized`] | `read_imagef` |
/// | `i8`, `i16`, `i32` | `read_imagei` |
/// | `u8`, `u16`, `u32` | `read_imageui` |
pub trait Pixel: Datatype + Sealed {
    #[doc(hidden)]
    const FORMAT: (u32, u32);
}

/// An 8-bit or 16-bit channel that a kernel sees as a float: 0 to 1, or -1 to 1 if signed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, crate::Datatype)]
#[repr(transparent)]
pub struct Normalized<T>(pub T);

impl<T> Sealed for Normalized<T> {}
impl Sealed for Half {}

macro_rules! channels {
    ($($type:ty => $channel:ident),*) => {$(
        impl Pixel for $type {
            const FORMAT: (u32, u32) = (cl::CL_R, cl::$channel);
        }

        impl Pixel for [$type; 2] {
            const FORMAT: (u32, u32) = (cl::CL_RG, cl::$channel);
        }

        impl Pixel for [$type; 4] {
            const FORMAT: (u32, u32) = (cl::CL_RGBA, cl::$channel);
        }
    )*};
}

channels! {
    f32 => CL_FLOAT, Half => CL_HALF_FLOAT,
    i8 => CL_SIGNED_INT8, i16 => CL_SIGNED_INT16, i32 => CL_SIGNED_INT32,
    u8 => CL_UNSIGNED_INT8, u16 => CL_UNSIGNED_INT16, u32 => CL_UNSIGNED_INT32,
    Normalized<i8> => CL_SNORM_INT8, Normalized<i16> => CL_SNORM_INT16,
    Normalized<u8> => CL_UNORM_INT8, Normalized<u16> => CL_UNORM_INT16
}

impl<P: Pixel, const D: usize, K: ImageKind> Image<P, D, K> {
    /// An image of `size`, width first, that holds `pixels`.
    pub fn from_slice(device: &Device, pixels: &[P], size: [usize; D]) -> Result<Self> {
        let bytes = Self::check_size(device, size)? * size_of::<P>();
        let (image_channel_order, image_channel_data_type) = P::FORMAT;
        let format = cl::cl_image_format { image_channel_order, image_channel_data_type };
        // SAFETY: it is a struct of integers and a pointer, where zero means "not used".
        let mut shape: cl::cl_image_desc = unsafe { std::mem::zeroed() };
        shape.image_type = K::TYPES[D - 1];
        let mut sides = in_three(size);
        if K::TYPES == Layered::TYPES {
            shape.image_array_size = std::mem::replace(&mut sides[D - 1], 1);
        }
        [shape.image_width, shape.image_height, shape.image_depth] = sides;
        let (queue, flags) = (device.opencl()?, cl::CL_MEM_READ_WRITE);
        let allocate = || {
            quirks::check_images_in_buffers(device)
                .and_then(|()| device.making_room(|| queue.allocate(bytes)))
        };
        let buffer = (K::TYPES == InBuffer::TYPES).then(allocate).transpose()?;
        shape.buffer = buffer.as_ref().map_or(null_mut(), |it| it.0);
        let context = queue.context.0;
        let raw = device
            .making_room(|| create!(clCreateImage(context, flags, &format, &shape, null_mut())))
            .map_err(|it| {
                it.context(format_args!("an image of `{}` on {device}", P::LAYOUT.name()))
            })?;
        let handle = Resource::new(device, Handle(raw, Kind::Memory));
        let mut image =
            Self { handle, _buffer: buffer, size, device: device.clone(), pixel: PhantomData };
        image.copy_from_slice(pixels).map(|()| image)
    }

    /// An image of `size`, width first, with `pixel` everywhere.
    pub fn from_elem(device: &Device, pixel: P, size: [usize; D]) -> Result<Self> {
        Self::from_slice(device, &vec![pixel; Self::check_size(device, size)?], size)
    }

    /// Returns the number of pixels.
    fn check_size(device: &Device, size: [usize; D]) -> Result<usize> {
        const { assert!(matches!(D, 1..=3) && K::TYPES[D - 1] != 0, "no image has so many dimensions") };
        let limits = device.opencl()?.features.images;
        let ImageLimits { flat: [width, height], solid, layers, in_buffer } =
            limits.ok_or_else(|| error!(Unavailable, "{device} has no images"))?;
        let largest = match K::TYPES[D - 1] {
            cl::CL_MEM_OBJECT_IMAGE3D => solid,
            cl::CL_MEM_OBJECT_IMAGE1D_ARRAY => [width, layers, 1],
            cl::CL_MEM_OBJECT_IMAGE1D_BUFFER => [in_buffer, 1, 1],
            _ => [width, height, layers],
        };
        let largest = &largest[..D];
        ensure!(
            size.iter().zip(largest).all(|(side, most)| (1..=*most).contains(side)),
            Length,
            "an image of {size:?} was asked for, but on {device} each side is from 1 to {largest:?}"
        );
        let len = size.iter().product();
        device.size_of::<P>(0, len).map(|_| len)
    }

    /// The size, width first.
    pub fn size(&self) -> [usize; D] {
        self.size
    }

    /// Overwrites all pixels.
    pub fn copy_from_slice(&mut self, pixels: &[P]) -> Result<()> {
        let (size, len, given) = (self.size, self.size.iter().product::<usize>(), pixels.len());
        ensure!(
            given == len,
            Length,
            "an image of {size:?} has {len} pixels, but {given} were given"
        );
        let (image, origin, region) = (self.handle.opencl().0, ORIGIN.as_ptr(), in_three(size));
        let (queue, from) = (self.device.opencl()?, pixels.as_ptr().cast());
        let region = region.as_ptr();
        let _turn = self.device.turn([(&self.handle, true)])?;
        let _traced = self.device.traced_copy("upload", size_of_val(pixels));
        queue.blocking(|| {
            enqueue!(queue, clEnqueueWriteImage(image, cl::CL_TRUE, origin, region, 0, 0, from))
        })
    }

    /// Waits for earlier launches, and copies the pixels to the host.
    pub fn to_vec(&self) -> Result<Vec<P>> {
        let len = self.size.iter().product();
        let mut pixels = Vec::<P>::with_capacity(len);
        let (image, origin, region) =
            (self.handle.opencl().0, ORIGIN.as_ptr(), in_three(self.size));
        let (queue, to) = (self.device.opencl()?, pixels.as_mut_ptr().cast());
        let region = region.as_ptr();
        let _turn = self.device.turn([(&self.handle, false)])?;
        let _traced = self.device.traced_copy("download", len * size_of::<P>());
        queue.blocking(|| {
            enqueue!(queue, clEnqueueReadImage(image, cl::CL_TRUE, origin, region, 0, 0, to))
        })?;
        // SAFETY: all pixels have been read, and any bits make one.
        unsafe { pixels.set_len(len) };
        Ok(pixels)
    }
}

static ORIGIN: [usize; 3] = [0; 3];

fn in_three<const D: usize>(size: [usize; D]) -> [usize; 3] {
    std::array::from_fn(|axis| size.get(axis).copied().unwrap_or(1))
}

/// How a kernel reads an image: what a `sampler_t` parameter takes.
#[derive(Debug)]
pub struct Sampler {
    handle: Resource,
    device: Device,
}

/// What a sampler gives for coordinates outside the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
pub enum Addressing {
    /// Anything: the kernel stays inside.
    None = cl::CL_ADDRESS_NONE,
    /// The nearest pixel of the edge.
    ClampToEdge = cl::CL_ADDRESS_CLAMP_TO_EDGE,
    /// Zeros.
    Clamp = cl::CL_ADDRESS_CLAMP,
    /// The image again. This needs normalized coordinates.
    Repeat = cl::CL_ADDRESS_REPEAT,
    /// The image again, flipped each time. This needs normalized coordinates.
    MirroredRepeat = cl::CL_ADDRESS_MIRRORED_REPEAT,
}

/// What a sampler gives between pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
pub enum Filter {
    /// The nearest pixel.
    Nearest = cl::CL_FILTER_NEAREST,
    /// A weighted mean of the pixels around.
    Linear = cl::CL_FILTER_LINEAR,
}

impl Sampler {
    /// A sampler whose coordinates count pixels.
    pub fn new(device: &Device, addressing: Addressing, filter: Filter) -> Result<Self> {
        let repeats = matches!(addressing, Addressing::Repeat | Addressing::MirroredRepeat);
        ensure!(!repeats, InvalidInput, "`{addressing:?}` needs `Sampler::normalized`");
        Self::create(device, false, addressing, filter)
    }

    /// A sampler whose coordinates run from 0 to 1.
    pub fn normalized(device: &Device, addressing: Addressing, filter: Filter) -> Result<Self> {
        Self::create(device, true, addressing, filter)
    }

    fn create(
        device: &Device,
        normalized: bool,
        addressing: Addressing,
        filter: Filter,
    ) -> Result<Self> {
        let (context, addressing) = (device.opencl()?.context.0, addressing as u32);
        let raw = create!(clCreateSampler(context, normalized.into(), addressing, filter as u32))?;
        Ok(Self {
            handle: Resource::new(device, Handle(raw, Kind::Sampler)),
            device: device.clone(),
        })
    }
}

impl<'a> Argument<'a> {
    /// For an image parameter.
    pub fn image<P, const D: usize, K>(image: &'a Image<P, D, K>, writes: bool) -> Self {
        Self::object(&image.device, Some(&image.handle), writes)
    }

    /// For a `sampler_t` parameter.
    pub fn sampler(sampler: &'a Sampler) -> Self {
        Self::object(&sampler.device, Some(&sampler.handle), false)
    }
}
