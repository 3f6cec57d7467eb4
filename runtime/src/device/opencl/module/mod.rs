//! What the bindings of `#[kernels]` run on.

mod source;

use std::fmt;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::Binary;
use crate::device::kernel::{Argument, ArgumentKind, Kernel};
use crate::error::{Result, ensure, error};
use crate::{Device, DeviceVec, Grid, Local};
use source::Form;
pub use source::{KernelSource, Lowered, Source, Text};

/// The kernels of a `#[kernels]` module, built for a device.
pub struct Module {
    source: &'static Source,
    form: Form,
    /// `None` where the device's compiler saw no such kernel.
    kernels: Vec<Option<Bound>>,
    binary: Binary,
    /// The binary with each kernel's form that takes offsets, built when a slice first needs it.
    with_offsets: OnceLock<Result<Binary>>,
    /// The program-scope variables of a lowered program.
    variables: Option<DeviceVec<u8>>,
    /// The kernel that sets them. It waits for the first launch, since `load` is safe.
    initializer: Option<(Kernel, OnceLock<Result<()>>)>,
    device: Device,
}

struct Bound {
    plain: Kernel,
    /// The form that takes the offsets of slices as one last argument, and room for those.
    with_offsets: Mutex<Option<(Kernel, Vec<u64>)>>,
}

impl Module {
    /// Builds `source` for `device`, and runs none of it.
    ///
    /// # Safety
    ///
    /// `source` must be as the macro made it.
    pub unsafe fn load(device: &Device, source: &'static Source) -> Result<Self> {
        Self::build(device, source)
            .map_err(|error| error.context(format_args!("loading `{}`", source.name)))
    }

    fn build(device: &Device, source: &'static Source) -> Result<Self> {
        let (form, binary) = source.build(device)?;
        let find = |name, parameters| {
            binary
                .entry(name)?
                .map(|entry| Kernel::new(device, entry.into(), parameters))
                .transpose()
        };
        let bind = |plain| Bound { plain, with_offsets: Mutex::default() };
        let kernels = source.kernels.iter().map(|&(name, it)| Ok(find(name, it)?.map(bind)));
        let kernels = kernels.collect::<Result<_>>()?;
        let variables =
            form.variables.map(|bytes| DeviceVec::from_elem(device, 0, bytes)).transpose()?;
        let initializer = find(source.initializer, &[])?.map(|it| (it, OnceLock::new()));
        let (with_offsets, device) = (OnceLock::new(), device.clone());
        Ok(Self { source, form, kernels, binary, with_offsets, variables, initializer, device })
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
    unsafe fn enqueue(&self, index: usize, grid: Grid, given: &[Argument]) -> Result<()> {
        let bound = self.kernels[index].as_ref().ok_or_else(|| self.absent())?;
        if let (Some(variables), Some((kernel, done))) = (&self.variables, &self.initializer) {
            let buffer = [Argument::buffer(variables)].into_iter();
            // SAFETY: the kernel takes this one buffer, whose size the macro worked out with it.
            done.get_or_init(|| unsafe { kernel.launch(&self.device, 1.into(), buffer) })
                .clone()?;
        }
        let hidden = (self.variables.as_ref())
            .map(|it| [Argument::buffer(it), Argument::local(Local::<u64>::new(1))]);
        let arguments = given.iter().chain(hidden.as_slice().as_flattened()).copied();
        let offsets = given.iter().filter_map(|argument| match argument.0 {
            ArgumentKind::Object { offset, .. } => Some(offset? as u64),
            _ => None,
        });
        if offsets.clone().all(|offset| offset == 0) {
            // SAFETY: the caller's promise, and the macro's for the arguments that it added.
            return unsafe { bound.plain.launch(&self.device, grid, arguments) };
        }
        let mut form = bound.with_offsets.lock().unwrap_or_else(PoisonError::into_inner);
        let (kernel, room) = match &mut *form {
            Some(form) => form,
            missing => missing.insert((self.kernel_with_offsets(index, &bound.plain)?, Vec::new())),
        };
        room.clear();
        room.extend(offsets);
        // SAFETY: as above. The macro declared a last struct with a `ulong` for each buffer.
        unsafe { kernel.launch(&self.device, grid, arguments.chain([Argument::bytes(room)])) }
    }

    #[cold]
    fn kernel_with_offsets(&self, index: usize, plain: &Kernel) -> Result<Kernel> {
        let present = (0..self.kernels.len()).filter(|&index| self.kernels[index].is_some());
        let binary = match self.form.is_whole() {
            true => &self.binary,
            false => self
                .with_offsets
                .get_or_init(|| self.form.build_with(&self.device, present, Some(&self.binary)))
                .as_ref()
                .map_err(Clone::clone)?,
        };
        let (name, parameters) =
            (self.form.text.kernels[index].wrapper_name, self.source.kernels[index].1);
        let entry = binary.entry(name)?.ok_or_else(|| self.absent())?;
        let mut kernel = Kernel::new(&self.device, entry.into(), parameters)?;
        ensure!(
            kernel.limits.local_memory > 0 || plain.limits.local_memory == 0,
            Unavailable,
            "{} would share the kernel's `local` variables among groups, given a slice at an offset\n\
             help: make them `local` parameters",
            self.device
        );
        // A slice may be launched in the same groups as a whole vector.
        kernel.limits = plain.limits;
        Ok(kernel)
    }

    #[cold]
    fn absent(&self) -> crate::Error {
        let cause = if self.device.info().double { "" } else { ", which has no `double`" };
        error!(Unavailable, "an `#if` leaves this kernel out on {}{cause}", self.device)
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named = self.source.kernels.iter().zip(&self.kernels);
        let present: Vec<_> =
            named.filter(|(_, it)| it.is_some()).map(|((name, _), _)| name).collect();
        write!(f, "`{}` on {}: {present:?}", self.source.name, self.device)
    }
}
