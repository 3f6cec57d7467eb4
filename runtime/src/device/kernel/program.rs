//! A program that is built for a device, and launches of its kernels.

use std::ptr::null;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::argument::{Argument, Kind};
use super::build::{Form, Source};
use super::{Grid, Local};
use crate::device::opencl::program::{self as sys, KernelLimits};
use crate::device::opencl::{Handle, Raw};
use crate::device::{Device, DeviceVec};
use crate::error::{Result, ensure, error};

/// What a module's `Kernels` holds.
pub struct Program {
    source: &'static Source,
    form: Form,
    /// `None` where the device's compiler saw no such kernel.
    kernels: Vec<Option<Entry>>,
    built: sys::Program,
    /// The program with each kernel's form that takes offsets, built when a slice first needs it.
    with_offsets: OnceLock<Result<sys::Program>>,
    /// The program-scope variables of a lowered program.
    variables: Option<DeviceVec<u8>>,
    device: Device,
}

struct Entry {
    limits: KernelLimits,
    /// Locked from the first argument to the launch.
    forms: Mutex<(sys::Kernel, Option<WithOffsets>)>,
}

/// The form of a kernel that takes the offsets of slices as one last argument.
struct WithOffsets {
    kernel: sys::Kernel,
    /// That argument's value, or empty if it is not set.
    offsets: Vec<u64>,
}

impl Program {
    /// Builds `source` for `device`, and gives its variables their initial values.
    ///
    /// # Safety
    ///
    /// `source` must be as the macro made it.
    pub unsafe fn load(device: &Device, source: &'static Source) -> Result<Self> {
        Self::build(device, source)
            .map_err(|error| error.context(format_args!("loading `{}`", source.name)))
    }

    fn build(device: &Device, source: &'static Source) -> Result<Self> {
        let (form, built) = source.build(device)?;
        let entry = |kernel: sys::Kernel| {
            Ok(Entry { limits: kernel.limits(device.queue())?, forms: Mutex::new((kernel, None)) })
        };
        let kernels =
            source.kernels.iter().map(|(name, _)| built.kernel(name)?.map(entry).transpose());
        let kernels = kernels.collect::<Result<_>>()?;
        let variables =
            form.variables.map(|bytes| DeviceVec::from_elem(device, 0, bytes)).transpose()?;
        if let (Some(variables), Some(mut kernel)) =
            (&variables, built.kernel("hetero_initialize")?)
        {
            // SAFETY: the kernel takes this one buffer, whose size the macro worked out with it.
            unsafe {
                set(&mut kernel, 0, Argument::buffer(variables))?;
                kernel.launch(device.queue(), &[1], &[0; 3], None)?;
            }
        }
        Ok(Self {
            source,
            form,
            kernels,
            built,
            with_offsets: OnceLock::new(),
            variables,
            device: device.clone(),
        })
    }

    /// Queues kernel number `index`.
    ///
    /// # Safety
    ///
    /// The arguments must be what the kernel takes, and the kernel must be sound with them.
    pub unsafe fn launch(&self, index: usize, grid: Grid, arguments: &[Argument]) -> Result<()> {
        let (module, (kernel, _)) = (self.source.name, self.source.kernels[index]);
        // SAFETY: the caller's promise.
        unsafe { self.enqueue(index, grid, arguments) }
            .map_err(|it| it.context(format_args!("launching `{module}::{kernel}`")))
    }

    /// # Safety
    ///
    /// As for `launch`.
    unsafe fn enqueue(&self, index: usize, grid: Grid, arguments: &[Argument]) -> Result<()> {
        let entry = self.kernels[index].as_ref().ok_or_else(|| self.absent())?;
        self.check(index, entry, arguments)?;
        let Some(grid) = grid.check(self.device.limits(), &entry.limits)? else { return Ok(()) };

        let offsets = arguments.iter().filter_map(|argument| match argument.0 {
            Kind::Buffer { offset, .. } => Some(offset as u64),
            _ => None,
        });
        let hidden = (self.variables.as_ref())
            .map(|it| [Argument::buffer(it), Argument::local(Local::<u64>::new(1))]);
        let hidden = hidden.as_slice().as_flattened();
        let mut forms = entry.forms.lock().unwrap_or_else(PoisonError::into_inner);
        let (plain, with_offsets) = &mut *forms;
        let mut kernel = plain;
        if offsets.clone().any(|offset| offset > 0) {
            let form = match with_offsets {
                Some(form) => form,
                missing => missing.insert(WithOffsets {
                    kernel: self.kernel_with_offsets(index)?,
                    offsets: Vec::new(),
                }),
            };
            kernel = &mut form.kernel;
            if !offsets.clone().eq(form.offsets.iter().copied()) {
                form.offsets.clear();
                form.offsets.extend(offsets);
                let (start, size) = (form.offsets.as_ptr().cast(), size_of_val(&*form.offsets));
                // SAFETY: the macro declared a struct with a `ulong` for each buffer here.
                unsafe { kernel.set(arguments.len() + hidden.len(), size, start) }
                    .inspect_err(|_| form.offsets.clear())?;
            }
        }
        for (position, &argument) in arguments.iter().chain(hidden).enumerate() {
            // SAFETY: the caller's promise, and the macro's for the arguments that it added.
            unsafe { set(kernel, position, argument)? };
        }
        // SAFETY: every argument has been set, and the caller answers for the kernel.
        unsafe {
            kernel.launch(self.device.queue(), grid.size(), &grid.offset, grid.group.as_ref())
        }
    }

    fn check(&self, index: usize, entry: &Entry, arguments: &[Argument]) -> Result<()> {
        let mut local = entry.limits.local_memory;
        for (argument, name) in arguments.iter().zip(self.source.kernels[index].1) {
            match argument.0 {
                Kind::Buffer { owner, .. } | Kind::Object { owner, .. } => {
                    self.device
                        .check_owns(owner)
                        .map_err(|it| it.context(format_args!("`{name}`")))?;
                }
                Kind::Local { size } => local = local.saturating_add(size),
                Kind::Value { .. } => {}
            }
        }
        let (device, most) = (&self.device, self.device.limits().local_memory);
        ensure!(
            local <= most,
            InvalidInput,
            "it needs {local} bytes of local memory, but {device} has {most}"
        );
        Ok(())
    }

    #[cold]
    fn kernel_with_offsets(&self, index: usize) -> Result<sys::Kernel> {
        let present = (0..self.kernels.len()).filter(|&index| self.kernels[index].is_some());
        let program = match self.form.is_whole() {
            true => &self.built,
            false => self
                .with_offsets
                .get_or_init(|| self.form.build_with(&self.device, present, true))
                .as_ref()
                .map_err(Clone::clone)?,
        };
        program
            .kernel(&format!("hetero_offset_{}", self.source.kernels[index].0))?
            .ok_or_else(|| self.absent())
    }

    #[cold]
    fn absent(&self) -> crate::Error {
        let cause = if self.device.info().double { "" } else { ", which has no `double`" };
        error!(Unavailable, "an `#if` leaves this kernel out on {}{cause}", self.device)
    }
}

/// # Safety
///
/// The argument must be what the parameter takes.
#[inline]
unsafe fn set(kernel: &mut sys::Kernel, position: usize, argument: Argument) -> Result<()> {
    let mut set_handle = |handle: Option<&Handle>| {
        let raw: Raw = handle.map_or(std::ptr::null_mut(), Handle::raw);
        // SAFETY: the caller's promise. The driver copies the handle.
        unsafe { kernel.set(position, size_of::<Raw>(), (&raw const raw).cast()) }
    };
    match argument.0 {
        Kind::Buffer { handle, .. } => set_handle(handle),
        Kind::Object { handle, .. } => set_handle(Some(handle)),
        // SAFETY: the caller's promise. The argument borrows the value, which the driver copies.
        Kind::Value { start, size } => unsafe { kernel.set(position, size, start) },
        // SAFETY: the caller's promise.
        Kind::Local { size } => unsafe { kernel.set(position, size, null()) },
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let named = self.source.kernels.iter().zip(&self.kernels);
        let present: Vec<_> =
            named.filter(|(_, it)| it.is_some()).map(|((name, _), _)| name).collect();
        write!(f, "`{}` on {}: {present:?}", self.source.name, self.device)
    }
}
