//! What the bindings of `#[kernels]` run on.

mod source;

use std::fmt;
use std::panic::Location;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use super::Binary;
use crate::device::kernel::{Argument, ArgumentKind, Kernel, confined};
use crate::device::lock;
use crate::error::{Result, ensure, error};
use crate::trace::{self, Kind, Site};
use crate::{Backend, BuildOptions, Device, DeviceVec, Grid, KernelLimits, Local};
use source::Form;
pub use source::{KernelSource, Lowered, Source, Text};

/// The kernels of a `#[kernels]` module, built for a device.
pub struct Module {
    source: &'static Source,
    program: Arc<Program>,
    /// `None` where the device's compiler saw no such kernel.
    kernels: Vec<Option<Bound>>,
    /// The program-scope variables of a lowered program.
    variables: Option<DeviceVec<u8>>,
    /// The kernel that sets them. It waits for the first launch, since `load` is safe.
    initializer: Option<(Kernel, OnceLock<Result<()>>)>,
    device: Device,
}

/// What each load with the same options shares.
struct Program {
    form: Form,
    binary: Binary,
    /// The binary with each kernel's form that takes offsets, built when a slice first needs it.
    with_offsets: OnceLock<Result<Binary>>,
    is_loaded: AtomicBool,
}

struct Bound {
    plain: Kernel,
    /// The form that takes the offsets of slices as one last argument, and those that it was last given.
    with_offsets: Mutex<Option<(Kernel, Vec<u64>)>>,
}

impl Module {
    /// Builds `source` for `device`, and runs none of it.
    ///
    /// # Safety
    ///
    /// `source` must be as the macro made it.
    #[track_caller]
    pub unsafe fn load(
        device: &Device,
        source: &'static Source,
        options: BuildOptions,
    ) -> Result<Self> {
        let _traced = trace::enter(Kind::Compile, "load", Some(Location::caller()));
        Self::build(device, source, options)
            .map_err(|error| error.context(format_args!("loading `{}`", source.name)))
    }

    fn build(device: &Device, source: &'static Source, options: BuildOptions) -> Result<Self> {
        let options = options.checked(Backend::OpenCl, &source.macros)?;
        let build = |options: &BuildOptions| {
            let ((form, binary), (with_offsets, is_loaded)) =
                (source.build(device, options)?, Default::default());
            Ok(Program { form, binary, with_offsets, is_loaded })
        };
        let mut program = device.built(source, &options, build)?;
        // Each load gets new variables.
        if program.form.is_whole() && program.is_loaded.swap(true, Relaxed) {
            program = Arc::new(build(&options)?);
        }
        let Program { form, binary, .. } = &*program;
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
        Ok(Self { source, program, kernels, variables, initializer, device: device.clone() })
    }

    /// Those of kernel number `index`.
    pub fn limits(&self, index: usize) -> Result<KernelLimits> {
        Ok(self.kernels[index].as_ref().ok_or_else(|| self.absent())?.plain.limits)
    }

    /// Queues kernel number `index`.
    ///
    /// # Safety
    ///
    /// The arguments must be what the kernel takes, and the kernel must be sound with them.
    #[track_caller]
    pub unsafe fn launch(&self, index: usize, grid: Grid, arguments: &[Argument]) -> Result<()> {
        let (module, (kernel, _)) = (self.source.name, self.source.kernels[index]);
        let location = Some(Location::caller());
        let _traced = self
            .device
            .traced(|| Site { kind: Kind::Kernel, name: kernel, detail: module, location }, 0);
        // SAFETY: the caller's promise.
        let enqueue = |arguments: &[Argument]| unsafe { self.enqueue(index, grid, arguments) };
        let is_simulated = self.device.limits().is_simulated;
        if is_simulated { confined(&self.device, arguments, enqueue) } else { enqueue(arguments) }
            .map_err(|it| it.context(format_args!("launching `{module}::{kernel}`")))
    }

    /// # Safety
    ///
    /// As for `launch`.
    unsafe fn enqueue(&self, index: usize, grid: Grid, given: &[Argument]) -> Result<()> {
        let bound = self.kernels[index].as_ref().ok_or_else(|| self.absent())?;
        if let (Some(variables), Some((kernel, done))) = (&self.variables, &self.initializer) {
            let buffer = [Argument::buffer(variables, true)].into_iter();
            // SAFETY: the kernel takes this one buffer, whose size the macro worked out with it.
            done.get_or_init(|| unsafe { kernel.launch(&self.device, 1.into(), buffer) })
                .clone()?;
        }
        let hidden = (self.variables.as_ref())
            .map(|it| [Argument::buffer(it, true), Argument::local(Local::<u64>::new(1))]);
        let arguments = given.iter().chain(hidden.as_slice().as_flattened()).copied();
        let offsets = given.iter().filter_map(|argument| match argument.0 {
            ArgumentKind::Object { bytes, .. } => Some(bytes?.0 as u64),
            _ => None,
        });
        if offsets.clone().all(|offset| offset == 0) {
            // SAFETY: the caller's promise, and the macro's for the arguments that it added.
            return unsafe { bound.plain.launch(&self.device, grid, arguments) };
        }
        let mut form = lock(&bound.with_offsets);
        let (kernel, room) = match &mut *form {
            Some(form) => form,
            missing => missing.insert((self.kernel_with_offsets(index, &bound.plain)?, Vec::new())),
        };
        let last = if offsets.clone().eq(room.iter().copied()) {
            Argument(ArgumentKind::Unchanged)
        } else {
            room.clear();
            room.extend(offsets);
            Argument::bytes(room)
        };
        // SAFETY: as above. The macro declared a last struct with a `ulong` for each buffer.
        let launched = unsafe { kernel.launch(&self.device, grid, arguments.chain([last])) };
        if launched.is_err() || grid.is_empty() {
            // The driver may not have been given them.
            room.clear();
        }
        launched
    }

    #[cold]
    fn kernel_with_offsets(&self, index: usize, plain: &Kernel) -> Result<Kernel> {
        let _traced = trace::enter(Kind::Compile, "compile", None);
        let Program { form, binary, with_offsets, .. } = &*self.program;
        let present = (0..self.kernels.len()).filter(|&index| self.kernels[index].is_some());
        let binary = match form.is_whole() {
            true => binary,
            false => with_offsets
                .get_or_init(|| form.build_with(&self.device, present, Some(binary)))
                .as_ref()
                .map_err(Clone::clone)?,
        };
        let (name, parameters) =
            (form.text.kernels[index].wrapper_name, self.source.kernels[index].1);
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
