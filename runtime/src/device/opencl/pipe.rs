//! Pipes: the driver's own where it has them, and a ring in a buffer elsewhere.

use std::marker::PhantomData;

use super::quirks;
use crate::device::Resource;
use crate::device::kernel::Argument;
use crate::device::memory::Range;
use crate::error::{Result, ensure};
use crate::{Datatype, Device};

/// The bytes in front of an emulated pipe's packets, as in `pipes.cl`.
const HEADER: usize = 128;
/// Positions run to at least twice the capacity, and a reservation is added to one in 32 bits.
const MAX_CAPACITY: usize = 1 << 30;
/// The largest packet of an emulated pipe, in bytes.
const MAX_EMULATED_PACKET: usize = 1 << 16;

/// A first-in, first-out queue of packets between kernels, on any device.
///
/// What one launch writes, later launches can read. Where the driver has no pipes, this is a ring in
/// a buffer, and [`#[kernels]`](crate::kernels) rewrites the source to suit.
///
/// ```
/// #[hetero::kernels(source = "
///     kernel void put(write_only pipe int out, int value) { write_pipe(out, &value); }
///     kernel void take(read_only pipe int in, global int *value) { read_pipe(in, value); }
/// ")]
/// mod relay {}
///
/// # fn main() -> hetero::Result<()> {
/// let device = hetero::Device::new()?;
/// let (kernels, mut pipe) = (relay::load(&device)?, hetero::Pipe::new(&device, 16)?);
/// let mut value = hetero::DeviceVec::from_elem(&device, 0, 1)?;
/// // SAFETY: `value` holds the one element that is written.
/// unsafe {
///     kernels.put(1, pipe.writer(), 7)?;
///     kernels.take(1, pipe.reader(), &mut value)?;
/// }
/// assert_eq!(value.get(0)?, 7);
/// # Ok(())
/// # }
/// ```
#[derive(Debug)]
pub struct Pipe<T> {
    handle: Resource,
    capacity: usize,
    device: Device,
    packet: PhantomData<T>,
}

/// What a `read_only pipe T` parameter takes.
#[derive(Debug)]
pub struct PipeReader<'a, T>(&'a mut Pipe<T>);

/// What a `write_only pipe T` parameter takes.
#[derive(Debug)]
pub struct PipeWriter<'a, T>(&'a mut Pipe<T>);

impl<T: Datatype> Pipe<T> {
    /// An empty pipe with room for `capacity` packets.
    pub fn new(device: &Device, capacity: usize) -> Result<Self> {
        const { assert!(align_of::<T>() <= HEADER, "a packet can be aligned to at most 128 bytes") };
        let (native, size) = (device.info().native_pipes, size_of::<T>());
        let queue = device.opencl()?;
        let largest = if native { queue.features.packet } else { MAX_EMULATED_PACKET };
        ensure!(
            (1..=MAX_CAPACITY).contains(&capacity),
            Length,
            "a pipe holds from 1 to {MAX_CAPACITY} packets, but {capacity} were asked for"
        );
        ensure!(
            (1..=largest).contains(&size),
            Length,
            "a `{}` takes {size} bytes, but a packet on {device} takes from 1 to {largest}",
            T::LAYOUT.name()
        );
        let bytes = device.size_of::<T>(HEADER, capacity)?;
        let handle = if native {
            device.making_room(|| quirks::create_pipe(queue, size as u32, capacity as u32))?
        } else {
            let buffer = device.making_room(|| queue.allocate(bytes))?;
            let header = empty_ends(capacity as u32);
            let range = Range { buffer: &buffer, offset: 0, len: HEADER };
            // SAFETY: the range is as long as `header`.
            unsafe { queue.write(range, header.as_ptr().cast())? };
            buffer
        };
        Ok(Self {
            handle: Resource::new(device, handle),
            capacity,
            device: device.clone(),
            packet: PhantomData,
        })
    }

    /// How many packets it can hold.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Whether this is the driver's own kind of pipe.
    pub fn is_native(&self) -> bool {
        self.device.info().native_pipes
    }

    /// The end to read from. One launch can have only one end of a pipe.
    pub fn reader(&mut self) -> PipeReader<'_, T> {
        PipeReader(self)
    }

    /// The end to write to.
    pub fn writer(&mut self) -> PipeWriter<'_, T> {
        PipeWriter(self)
    }
}

/// The two `hetero_end`s of an emulated pipe.
fn empty_ends(capacity: u32) -> [[u32; HEADER / 8]; 2] {
    let (mut end, period) = ([0; _], (1 << 31) / capacity * capacity);
    // Positions wrap on the first lap, so that wrapping is no rare case.
    end[..3].copy_from_slice(&[period - capacity, capacity, period]);
    [end; 2]
}

impl<'a> Argument<'a> {
    /// For a `read_only pipe` parameter.
    pub fn reader<T>(PipeReader(pipe): PipeReader<'a, T>) -> Self {
        Self::object(&pipe.device, Some(&pipe.handle), true)
    }

    /// For a `write_only pipe` parameter.
    pub fn writer<T>(PipeWriter(pipe): PipeWriter<'a, T>) -> Self {
        Self::object(&pipe.device, Some(&pipe.handle), true)
    }
}
