//! What the bindings of a `.cu` source run on.

use std::fmt;
use std::panic::Location;

use super::Binary;
use crate::device::Resource;
use crate::device::kernel::{Argument, Kernel};
use crate::error::{Result, error};
use crate::trace::{self, Kind, Site};
use crate::{
    Backend, BuildOptions, Datatype, Device, DeviceSlice, DeviceSliceMut, Grid, KernelLimits,
};

/// The file name under which the macro has put its assertions.
const CHECKS: &str = "hetero's checks";

/// A program, as the macro left it.
#[derive(Debug)]
pub struct Source {
    /// The module's name.
    pub name: &'static str,
    /// The device code of all files, and assertions that NVRTC sees the types that clang did.
    pub code: &'static str,
    /// For NVRTC.
    pub options: &'static [&'static str],
    /// What `load_with` must keep to.
    pub macros: crate::device::kernel::MacroRules,
    /// The name of each kernel, and those of its parameters.
    pub kernels: &'static [(&'static str, &'static [&'static str])],
    /// C++ for the address of each kernel, and then of each variable.
    pub addresses: &'static [&'static str],
}

/// The kernels of a `#[kernels]` module, built for a device.
pub struct Module {
    source: &'static Source,
    kernels: Vec<Kernel>,
    /// Each with its bytes.
    variables: Vec<(Resource, usize)>,
    _binary: Binary,
    device: Device,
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
        let (queue, options) = (device.cuda()?, options.checked(Backend::Cuda, &source.macros)?);
        let compiled = device.built(source, &options, |own| {
            let options = Vec::from_iter(source.options.iter().copied().chain(own.options()));
            queue
                .compiler
                .compile(&own.apply(source.code), &options, source.addresses)
                .map_err(explain)
        })?;
        let binary = queue.load(&compiled.image)?;
        let (kernels, variables) = compiled.symbols.split_at(source.kernels.len());
        let kernels = source.kernels.iter().zip(kernels).map(|(&(name, parameters), symbol)| {
            let entry = binary.entry(&symbol.to_string_lossy())?;
            let mut entry = entry.ok_or_else(|| error!(Build, "NVRTC lost `{name}`"))?;
            entry.name = Some(format!("{}::{name}", source.name).into());
            Kernel::new(device, entry.into(), parameters)
        });
        let variables = variables.iter().map(|symbol| {
            binary.variable(symbol).map(|(handle, size)| (Resource::new(device, handle), size))
        });
        let (kernels, variables) =
            (kernels.collect::<Result<_>>()?, variables.collect::<Result<_>>()?);
        Ok(Self { source, kernels, variables, _binary: binary, device: device.clone() })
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
        let _turn = self.device.turn(self.variables.iter().map(|(it, _)| (it, true)))?;
        // SAFETY: the caller's promise.
        unsafe { self.kernels[index].launch(&self.device, grid, arguments.iter().copied()) }
            .map_err(|it| it.context(format_args!("launching `{module}::{kernel}`")))
    }

    /// Those of kernel number `index`.
    pub fn limits(&self, index: usize) -> Result<KernelLimits> {
        Ok(self.kernels[index].limits)
    }

    /// The elements of variable number `index`.
    ///
    /// # Safety
    ///
    /// They must be `T`s.
    pub unsafe fn variable<T: Datatype>(&mut self, index: usize) -> DeviceSliceMut<'_, T> {
        let (handle, size) = &self.variables[index];
        let len = size.checked_div(size_of::<T>()).unwrap_or(0);
        DeviceSlice::whole(&self.device, Some(handle), len).assume_exclusive()
    }
}

fn explain(error: crate::Error) -> crate::Error {
    match error.to_string().lines().find(|line| line.contains("error")) {
        Some(first) if first.starts_with(CHECKS) => error!(
            Mismatch,
            "NVRTC sees other parameters or layouts than clang did, so the bindings do not fit\n\
             help: choose types with `define(...)`, not with an `#if` on the architecture\n{error}"
        ),
        _ => error,
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = Vec::from_iter(self.source.kernels.iter().map(|(name, _)| name));
        write!(f, "`{}` on {}: {names:?}", self.source.name, self.device)
    }
}
