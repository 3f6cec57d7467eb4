//! Loading programs and launching their kernels.

use std::ffi::{CStr, c_int};
use std::ptr::null_mut;
use std::sync::Arc;

use super::compiler::c_string;
use super::context::Context;
use super::libraries::{Address, Code, Raw, call};
use super::{Handle, Queue};
use crate::Device;
use crate::device::kernel::{Argument, ArgumentKind, CheckedGrid, KernelLimits};
use crate::error::{Result, ensure};

const NOT_FOUND: Code = 500;
/// `CUfunction_attribute`s.
const THREADS_PER_BLOCK: c_int = 0;
const SHARED_BYTES: c_int = 1;
const DYNAMIC_SHARED_BYTES: c_int = 8;
/// The most threads in a block whose size is left to hetero.
const USUAL_BLOCK: usize = 256;

/// A loaded module.
pub(in crate::device) struct Binary(Arc<Loaded>);

struct Loaded(Raw, &'static Context);

// SAFETY: a module belongs to no thread.
unsafe impl Send for Loaded {}
// SAFETY: the driver's calls are thread-safe.
unsafe impl Sync for Loaded {}

/// One kernel of a module.
pub(in crate::device) struct EntryPoint {
    function: Raw,
    module: Arc<Loaded>,
    /// What a fault calls it. Generated kernels check their accesses, and are not suspected.
    pub(super) name: Option<Arc<str>>,
    /// Whether it may take all of the card's shared memory, which has to be asked for.
    has_opted_in: bool,
    /// Room for a launch's arguments: the buffers' addresses, and where each argument is.
    addresses: Vec<Address>,
    places: Vec<Raw>,
}

// SAFETY: a function belongs to no thread, and the places mean nothing between launches.
unsafe impl Send for EntryPoint {}

impl Queue {
    pub fn build_generated(&self, source: &str) -> Result<Binary> {
        let source = [include_str!("dialect.cuh"), source].concat();
        // Rust rounds a * b before it adds c.
        self.load(&self.compiler.compile(&source, &["--fmad=false"], &[])?.image)
    }

    pub(super) fn load(&self, image: &[u8]) -> Result<Binary> {
        let (current, mut module) = (self.context.enter()?, null_mut());
        // SAFETY: the image is whole, and as NVRTC made it.
        unsafe { call!(current, cuModuleLoadData(&mut module, image.as_ptr()))? };
        Ok(Binary(Arc::new(Loaded(module, self.context))))
    }
}

impl Binary {
    /// `None` if there is no such kernel.
    pub fn entry(&self, symbol: &str) -> Result<Option<EntryPoint>> {
        let (current, symbol) = (self.0.1.enter()?, c_string(symbol)?);
        let mut function = null_mut();
        // SAFETY: the module is loaded, and the symbol ends in a NUL.
        let code = unsafe {
            (current.driver().cuModuleGetFunction)(&mut function, self.0.0, symbol.as_ptr())
        };
        if code == NOT_FOUND {
            return Ok(None);
        }
        current.check("cuModuleGetFunction", code)?;
        let (module, (name, has_opted_in, addresses, places)) =
            (self.0.clone(), Default::default());
        Ok(Some(EntryPoint { function, module, name, has_opted_in, addresses, places }))
    }

    /// A variable, which lives as long as the module, and its bytes.
    pub(super) fn variable(&self, symbol: &CStr) -> Result<(Handle, usize)> {
        let (current, mut address, mut size) = (self.0.1.enter()?, 0, 0);
        // SAFETY: the module is loaded.
        unsafe {
            call!(
                current,
                cuModuleGetGlobal_v2(&mut address, &mut size, self.0.0, symbol.as_ptr())
            )?;
        }
        Ok((Handle { address, owner: None, is_shareable: false }, size))
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        if let Ok(current) = self.1.enter() {
            // SAFETY: none of its kernels runs after the wait.
            let _ =
                unsafe { current.wait(None).and_then(|()| call!(current, cuModuleUnload(self.0))) };
        }
    }
}

impl EntryPoint {
    pub fn limits(&self, queue: &Queue) -> Result<KernelLimits> {
        let current = queue.context.enter()?;
        let get = |attribute| {
            let mut value = 0;
            // SAFETY: the function's module is loaded, and every attribute is an `int`.
            unsafe { call!(current, cuFuncGetAttribute(&mut value, attribute, self.function)) }
                .map(|()| value as usize)
        };
        let (max_group_size, local_memory) = (get(THREADS_PER_BLOCK)?, get(SHARED_BYTES)?);
        Ok(KernelLimits { max_group_size, required_group: None, local_memory })
    }

    /// Local memory is no parameter, but the launch's dynamic shared memory.
    ///
    /// # Safety
    ///
    /// The arguments must be what the kernel takes, and it must be sound with them.
    pub unsafe fn launch<'a>(
        &mut self,
        device: &Device,
        limits: &KernelLimits,
        grid: &CheckedGrid,
        arguments: impl Iterator<Item = Argument<'a>>,
    ) -> Result<()> {
        let (queue, current) = (device.cuda()?, self.module.1.enter()?);
        let ([x, y, z], [width, height, depth]) = blocks(device, limits, grid)?;
        let shared = self.lay_out(arguments);
        let (function, stream, places) = (self.function, queue.stream, self.places.as_mut_ptr());
        if !self.has_opted_in && limits.local_memory + shared > device.limits().local_variables {
            let most = (device.info().local_memory - limits.local_memory) as c_int;
            // SAFETY: the function's module is loaded.
            unsafe { call!(current, cuFuncSetAttribute(function, DYNAMIC_SHARED_BYTES, most))? };
            self.has_opted_in = true;
        }
        let (shared, call) = (shared as u32, current.driver().cuLaunchKernel);
        // SAFETY: the caller's promise. The driver copies the arguments before it returns.
        let launch = || unsafe {
            call(function, x, y, z, width, height, depth, shared, stream, places, null_mut())
        };
        queue.submit(&current, || match &self.name {
            Some(name) => current.watch(stream, name, launch),
            None => current.check("cuLaunchKernel", launch()),
        })
    }

    /// Fills `places`, and returns the bytes of dynamic shared memory.
    fn lay_out<'a>(&mut self, arguments: impl Iterator<Item = Argument<'a>>) -> usize {
        let mut shared = 0;
        self.places.clear();
        self.addresses.clear();
        for Argument(kind) in arguments {
            match kind {
                ArgumentKind::Value { start, .. } => self.places.push(start.cast_mut().cast()),
                ArgumentKind::Local { size } => shared += size,
                ArgumentKind::Object { resource, bytes, .. } => {
                    let start = resource.map_or(0, |it| it.cuda().address);
                    self.addresses.push(start + bytes.map_or(0, |(offset, _)| offset) as Address);
                    self.places.push(null_mut());
                }
                #[cfg(feature = "opencl")]
                ArgumentKind::Unchanged => unreachable!("only OpenCL's modules pass this"),
            }
        }
        // The addresses no longer move.
        let of_buffers = self.places.iter_mut().filter(|it| it.is_null());
        of_buffers.zip(&mut self.addresses).for_each(|(place, it)| *place = (&raw mut *it).cast());
        shared
    }
}

/// The number of blocks, and their size.
fn blocks(
    device: &Device,
    kernel: &KernelLimits,
    grid: &CheckedGrid,
) -> Result<([u32; 3], [u32; 3])> {
    ensure!(
        grid.offset == [0; 3],
        InvalidInput,
        "a grid on CUDA has no offset\nhelp: pass it as an argument, or pass a slice"
    );
    let most = kernel.max_group_size.min(USUAL_BLOCK);
    let block =
        grid.group.unwrap_or_else(|| grid.dividing_group(most, device.info().max_group_sides));
    let (count, limit) =
        ([0, 1, 2].map(|axis| grid.size[axis] / block[axis]), device.cuda()?.blocks);
    ensure!(
        (0..3).all(|axis| count[axis] <= limit[axis]),
        InvalidInput,
        "the grid has {count:?} groups of {block:?}, but {device} runs at most {limit:?}"
    );
    Ok((count.map(|it| it as u32), block.map(|it| it as u32)))
}
