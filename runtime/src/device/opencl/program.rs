//! Building programs and launching their kernels.

use std::ffi::CString;
use std::ptr::{null, null_mut};

use super::queue::{COMMAND, Queue};
use super::{Handle, Kind, Raw, call, cl, create, enqueue, failure, property, quirks};
use crate::Device;
use crate::device::kernel::{Argument, ArgumentKind, CheckedGrid, KernelLimits};
use crate::error::{Result, error};

/// How much of a compiler's log an error shows.
const LOG_LINES: usize = 40;
const CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL: u32 = 0x410A;

/// What the driver's compiler made of a source.
pub(in crate::device) struct Binary(Handle);

/// One kernel of a binary.
pub(in crate::device) struct EntryPoint(Handle);

fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| error!(InvalidInput, "{text:?} holds a NUL"))
}

impl Queue {
    pub fn build_generated(&self, source: &str) -> Result<Binary> {
        let mut options = quirks::options_for_ops(&self.features).to_owned();
        if self.features.rounds_correctly {
            options += " -cl-fp32-correctly-rounded-divide-sqrt";
        }
        Binary::build(self, &(quirks::before_ops(&self.features) + source), &options)
    }
}

impl Binary {
    /// An error of the kind `Build` holds the compiler's messages.
    pub(super) fn build(queue: &Queue, source: &str, options: &str) -> Result<Self> {
        let (text, len) = (source.as_ptr().cast(), source.len());
        let options = c_string(&quirks::quietly(options))?;
        let raw = create!(clCreateProgramWithSource(queue.context.0, 1, &text, &len))?;
        let (binary, device) = (Self(Handle(raw, Kind::Program)), queue.device.id());
        let built = call!(clBuildProgram(raw, 1, &device, options.as_ptr(), None, null_mut()));
        let Err(failure) = built else { return Ok(binary) };
        let log = cl3::program::get_program_build_data(raw, device, cl::CL_PROGRAM_BUILD_LOG);
        let log = String::from_utf8_lossy(log.as_deref().unwrap_or_default()).replace('\0', "");
        let lines = Vec::from_iter(quirks::messages(log.trim(), source).take(LOG_LINES));
        Err(error!(Build, "{failure}\n{}", lines.join("\n")))
    }

    /// `None` if the device's compiler saw no such kernel.
    pub fn entry(&self, name: &str) -> Result<Option<EntryPoint>> {
        for name in quirks::spellings(name) {
            match cl3::kernel::create_kernel(self.0.0, &c_string(&name)?) {
                Ok(raw) => return Ok(Some(EntryPoint(Handle(raw, Kind::Kernel)))),
                Err(cl::CL_INVALID_KERNEL_NAME) => {}
                Err(code) => return Err(failure("clCreateKernel", code)),
            }
        }
        Ok(None)
    }
}

impl EntryPoint {
    /// Must be asked before any local memory is passed, which would count too.
    pub fn limits(&self, queue: &Queue) -> Result<KernelLimits> {
        let (kernel, device) = (self.0.0, queue.device.id());
        let get = |name| {
            move |size, to| {
                call!(clGetKernelWorkGroupInfo(kernel, device, name, size, to, null_mut()))
            }
        };
        let required: [usize; 3] = property(get(cl::CL_KERNEL_COMPILE_WORK_GROUP_SIZE))?;
        let local: u64 = property(get(cl::CL_KERNEL_LOCAL_MEM_SIZE))?;
        Ok(KernelLimits {
            max_group_size: property(get(cl::CL_KERNEL_WORK_GROUP_SIZE))?,
            required_group: (required[0] > 0).then_some(required),
            local_memory: quirks::local_memory(queue.features.driver, local as usize),
        })
    }

    /// Those that decide how it is run, as C.
    pub(super) fn attributes(&self, queue: &Queue) -> Result<String> {
        let (kernel, device) = (self.0.0, queue.device.id());
        let listed = cl3::kernel::get_kernel_data(kernel, cl::CL_KERNEL_ATTRIBUTES)
            .map_err(|code| failure("clGetKernelInfo", code))?;
        let listed = String::from_utf8_lossy(&listed).replace('\0', "");
        let mut attributes = quirks::attributes(&queue.features, &listed);
        let name = CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL;
        if queue.features.extensions.iter().any(|it| it == "cl_intel_required_subgroup_size")
            && let Ok(lanes @ 2..) = property::<usize>(|size, to| {
                call!(clGetKernelSubGroupInfo(
                    kernel,
                    device,
                    name,
                    0,
                    null(),
                    size,
                    to,
                    null_mut()
                ))
            })
        {
            attributes += &format!("__attribute__((intel_reqd_sub_group_size({lanes}))) ");
        }
        Ok(attributes)
    }

    /// A buffer arrives without its offset, which the kernel must get in another way.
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
        let (queue, kernel) = (device.opencl()?, self.0.0);
        for (position, Argument(kind)) in (0..).zip(arguments) {
            let set = |size, start: *const u8| {
                call!(clSetKernelArg(kernel, position, size, start.cast()))
            };
            match kind {
                ArgumentKind::Value { start, size } => {
                    quirks::pass_value(queue.features.driver, size, |size| set(size, start))?;
                }
                ArgumentKind::Unchanged => {}
                ArgumentKind::Local { size } => set(size, null())?,
                ArgumentKind::Object { resource, .. } => {
                    let raw: Raw = resource.map_or(null_mut(), |it| it.opencl().0);
                    set(size_of_val(&raw), (&raw const raw).cast())?;
                }
            }
        }
        let group = quirks::group(device, limits, grid)?;
        let group = group.as_ref().map_or(null(), |it| it.as_ptr());
        let (axes, offset, size) =
            (grid.dimensions as u32, grid.offset.as_ptr(), grid.size.as_ptr());
        quirks::wait_at_end_of_thread(queue);
        queue.will_take(COMMAND)?;
        enqueue!(queue, clEnqueueNDRangeKernel(kernel, axes, offset, size, group))?;
        // Otherwise a driver may not start until something waits, and the host's work would not overlap.
        call!(clFlush(queue.handle.0))
    }
}
