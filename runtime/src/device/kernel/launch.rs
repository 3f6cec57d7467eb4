//! The one way in which a kernel is launched.

use std::sync::Mutex;

use super::{Argument, ArgumentKind, Grid};
use crate::Device;
use crate::device::backend::EntryPoint;
use crate::device::lock;
use crate::error::{Result, ensure, error};

/// A kernel that is built for a device. Threads can share it.
pub(crate) struct Kernel {
    /// Locked from the first argument to the launch.
    entry: Mutex<EntryPoint>,
    pub(in crate::device) limits: KernelLimits,
    /// The names that users know its first parameters by.
    parameters: &'static [&'static str],
}

/// What a device can run a kernel with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelLimits {
    /// The most work-items in a group that the driver promises. It may run larger groups too.
    pub max_group_size: usize,
    /// Its `reqd_work_group_size`.
    pub required_group: Option<[usize; 3]>,
    /// The bytes of local or shared memory that its own variables take.
    pub local_memory: usize,
}

impl Kernel {
    pub(in crate::device) fn new(
        device: &Device,
        entry: EntryPoint,
        parameters: &'static [&'static str],
    ) -> Result<Self> {
        Ok(Self { limits: entry.limits(device.queue())?, entry: Mutex::new(entry), parameters })
    }

    /// Checks the grid and the arguments, and queues the kernel.
    ///
    /// # Safety
    ///
    /// The kernel must be built for `device`, take these arguments, and be sound with them.
    pub unsafe fn launch<'a>(
        &self,
        device: &Device,
        grid: Grid,
        arguments: impl Iterator<Item = Argument<'a>> + Clone,
    ) -> Result<()> {
        self.check(device, arguments.clone())?;
        let Some(grid) = grid.check(device.info(), &self.limits)? else { return Ok(()) };
        let _turn = device.turn(arguments.clone().filter_map(|it| it.used()))?;
        let mut entry = lock(&self.entry);
        // SAFETY: the caller's promise.
        unsafe { entry.launch(device, &self.limits, &grid, arguments) }.map_err(|error| {
            match (grid.group, self.limits.max_group_size) {
                (Some(group), most) if group.iter().product::<usize>() > most => error!(
                    InvalidInput,
                    "the group is {group:?}, but {device} runs this kernel in groups of at most {most} items: {error}"
                ),
                _ => error,
            }
        })
    }

    fn check<'a>(
        &self,
        device: &Device,
        arguments: impl Iterator<Item = Argument<'a>>,
    ) -> Result<()> {
        let (mut local, most) = (self.limits.local_memory, device.info().local_memory);
        for (position, Argument(kind)) in arguments.enumerate() {
            match kind {
                ArgumentKind::Object { owner, .. } => device.check_owns(owner).map_err(|it| {
                    it.context(format_args!("`{}`", self.parameters.get(position).unwrap_or(&"_")))
                })?,
                ArgumentKind::Local { size } => local = local.saturating_add(size),
                _ => {}
            }
        }
        ensure!(
            local <= most,
            InvalidInput,
            "it needs {local} bytes of local memory, but {device} has {most}"
        );
        Ok(())
    }
}
