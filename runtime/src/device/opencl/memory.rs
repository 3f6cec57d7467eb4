//! Buffers, images, samplers and pipes. Sizes and offsets are in bytes, and are never zero sizes.
//!
//! Every call that is given host memory is done with it when it returns.

use std::ptr::{null, null_mut};

use super::constants as cl;
use super::platform::Queue;
use super::{Handle, Kind, Raw, call, create, property};
use crate::error::{Result, ensure};

/// A range of a buffer.
#[derive(Clone, Copy)]
pub struct Range<'a> {
    pub buffer: &'a Handle,
    pub offset: usize,
    pub len: usize,
}

/// A range that the host can address, until this is dropped.
pub struct Mapping<'a> {
    queue: &'a Queue,
    buffer: &'a Handle,
    pub start: *mut u8,
}

/// What the host does with a mapping.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Update,
    Overwrite,
}

impl Mapping<'_> {
    /// Ends the mapping. What the host wrote may be lost if this fails.
    pub fn unmap(self) -> Result<()> {
        std::mem::ManuallyDrop::new(self).enqueue_unmap()
    }

    fn enqueue_unmap(&self) -> Result<()> {
        let (queue, buffer, start) = (self.queue.handle.0, self.buffer.0, self.start.cast());
        call!(clEnqueueUnmapMemObject(queue, buffer, start, 0, null(), null_mut()))
    }
}

impl Drop for Mapping<'_> {
    fn drop(&mut self) {
        // Another error or a panic is already on its way.
        let _ = self.enqueue_unmap();
    }
}

impl Handle {
    /// The bytes that the driver has allocated for it.
    pub fn memory_size(&self) -> Result<usize> {
        property(|size, to| {
            call!(clGetMemObjectInfo(self.0, cl::CL_MEM_SIZE, size, to, null_mut()))
        })
    }
}

impl Queue {
    pub fn create_buffer(&self, len: usize) -> Result<Handle> {
        let raw = create!(clCreateBuffer(self.context.0, cl::CL_MEM_READ_WRITE, len, null_mut()))?;
        Ok(Handle(raw, Kind::Memory))
    }

    /// Takes over a reference to a buffer, unless it is too short or of another context.
    ///
    /// # Safety
    ///
    /// `raw` must be a live buffer.
    pub unsafe fn adopt_buffer(&self, raw: Raw, len: usize) -> Result<Handle> {
        let get = |name| move |size, to| call!(clGetMemObjectInfo(raw, name, size, to, null_mut()));
        let (context, size): (Raw, usize) =
            (property(get(cl::CL_MEM_CONTEXT))?, property(get(cl::CL_MEM_SIZE))?);
        ensure!(context == self.context.0, InvalidInput, "the buffer belongs to another context");
        ensure!(len <= size, Length, "the elements take {len} bytes, but the buffer has {size}");
        Ok(Handle(raw, Kind::Memory))
    }

    /// # Safety
    ///
    /// `to` must be writable for the length of the range.
    pub unsafe fn read(&self, Range { buffer, offset, len }: Range, to: *mut u8) -> Result<()> {
        let (queue, to) = (self.handle.0, to.cast());
        call!(clEnqueueReadBuffer(
            queue,
            buffer.0,
            cl::CL_TRUE,
            offset,
            len,
            to,
            0,
            null(),
            null_mut()
        ))
    }

    /// The ranges must not overlap.
    pub fn copy(&self, from: Range, to: Range) -> Result<()> {
        let (queue, source, target) = (self.handle.0, from.buffer.0, to.buffer.0);
        call!(clEnqueueCopyBuffer(
            queue,
            source,
            target,
            from.offset,
            to.offset,
            from.len,
            0,
            null(),
            null_mut()
        ))
    }

    pub fn map<'a>(
        &'a self,
        Range { buffer, offset, len }: Range<'a>,
        access: Access,
    ) -> Result<Mapping<'a>> {
        let queue = self.handle.0;
        let flags = match access {
            Access::Read => cl::CL_MAP_READ,
            Access::Update => cl::CL_MAP_READ | cl::CL_MAP_WRITE,
            Access::Overwrite => cl::CL_MAP_WRITE_INVALIDATE_REGION,
        };
        let start = create!(clEnqueueMapBuffer(
            queue,
            buffer.0,
            cl::CL_TRUE,
            flags,
            offset,
            len,
            0,
            null(),
            null_mut()
        ))?;
        Ok(Mapping { queue: self, buffer, start: start.cast() })
    }

    pub fn create_pipe(&self, packet: u32, capacity: u32) -> Result<Handle> {
        // AMD's driver refuses this flag together with `CL_MEM_READ_WRITE`.
        let raw = create!(clCreatePipe(
            self.context.0,
            cl::CL_MEM_HOST_NO_ACCESS,
            packet,
            capacity,
            null()
        ))?;
        Ok(Handle(raw, Kind::Memory))
    }

    pub fn set_first_word(&self, memory: &Handle, word: u32) -> Result<()> {
        let (queue, word) = (self.handle.0, (&raw const word).cast());
        call!(clEnqueueFillBuffer(queue, memory.0, word, 4, 0, 4, 0, null(), null_mut()))
    }

    pub fn create_sampler(&self, normalized: bool, addressing: u32, filter: u32) -> Result<Handle> {
        let raw = create!(clCreateSampler(self.context.0, normalized.into(), addressing, filter))?;
        Ok(Handle(raw, Kind::Sampler))
    }

    pub fn create_image(
        &self,
        dimensions: usize,
        size: [usize; 3],
        order: u32,
        channel: u32,
    ) -> Result<Handle> {
        let kinds =
            [cl::CL_MEM_OBJECT_IMAGE1D, cl::CL_MEM_OBJECT_IMAGE2D, cl::CL_MEM_OBJECT_IMAGE3D];
        let format =
            cl::cl_image_format { image_channel_order: order, image_channel_data_type: channel };
        // SAFETY: it is a struct of integers and a pointer, where zero means "not used".
        let mut shape: cl::cl_image_desc = unsafe { std::mem::zeroed() };
        shape.image_type = kinds[dimensions - 1];
        [shape.image_width, shape.image_height, shape.image_depth] = size;
        let raw = create!(clCreateImage(
            self.context.0,
            cl::CL_MEM_READ_WRITE,
            &format,
            &shape,
            null_mut()
        ))?;
        Ok(Handle(raw, Kind::Memory))
    }

    /// # Safety
    ///
    /// `from` must hold the pixels of an image of this size.
    pub unsafe fn write_image(
        &self,
        image: &Handle,
        size: [usize; 3],
        from: *const u8,
    ) -> Result<()> {
        let (queue, origin, from) = (self.handle.0, [0; 3], from.cast());
        call!(clEnqueueWriteImage(
            queue,
            image.0,
            cl::CL_TRUE,
            origin.as_ptr(),
            size.as_ptr(),
            0,
            0,
            from,
            0,
            null(),
            null_mut()
        ))
    }

    /// # Safety
    ///
    /// `to` must have room for the pixels of an image of this size.
    pub unsafe fn read_image(&self, image: &Handle, size: [usize; 3], to: *mut u8) -> Result<()> {
        let (queue, origin, to) = (self.handle.0, [0; 3], to.cast());
        call!(clEnqueueReadImage(
            queue,
            image.0,
            cl::CL_TRUE,
            origin.as_ptr(),
            size.as_ptr(),
            0,
            0,
            to,
            0,
            null(),
            null_mut()
        ))
    }
}
