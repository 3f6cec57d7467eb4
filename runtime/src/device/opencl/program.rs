//! Building programs and launching their kernels.

use std::ffi::CString;
use std::ptr::{null, null_mut};

use super::constants as cl;
use super::platform::Queue;
use super::{Handle, Kind, call, create, exit, property};
use crate::error::{Result, error};

/// How much of a compiler's log an error shows.
const LOG_LINES: usize = 40;

#[derive(Debug)]
pub struct Program(Handle);

#[derive(Debug)]
pub struct Kernel(Handle);

/// What a device can run a kernel with.
#[derive(Clone, Copy, Debug)]
pub struct KernelLimits {
    pub largest_group: usize,
    pub required_group: Option<[usize; 3]>,
    pub local_memory: usize,
}

fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| error!(InvalidInput, "{text:?} holds a NUL"))
}

impl Program {
    /// An error of the kind `Build` holds the compiler's messages.
    pub fn build(queue: &Queue, source: &str, options: &str) -> Result<Self> {
        let (text, len, options) = (source.as_ptr().cast(), source.len(), c_string(options)?);
        let raw = create!(clCreateProgramWithSource(queue.context.0, 1, &text, &len))?;
        let (program, device) = (Self(Handle(raw, Kind::Program)), queue.device.raw());
        call!(clBuildProgram(raw, 1, &device, options.as_ptr(), None, null_mut())).map_err(
            |failure| {
                let log =
                    cl3::program::get_program_build_data(raw, device, cl::CL_PROGRAM_BUILD_LOG);
                let log =
                    String::from_utf8_lossy(log.as_deref().unwrap_or_default()).replace('\0', "");
                let lines = log.trim().lines().filter(|line| !line.starts_with("remark:"));
                let lines: Vec<_> = lines.take(LOG_LINES).collect();
                error!(Build, "{failure}\n{}", lines.join("\n"))
            },
        )?;
        Ok(program)
    }

    /// `None` if the device's compiler saw no such kernel.
    pub fn kernel(&self, name: &str) -> Result<Option<Kernel>> {
        // PoCL renames whatever is named like a built-in function.
        for name in [c_string(name)?, c_string(&format!("_cl_{name}"))?] {
            match cl3::kernel::create_kernel(self.0.0, &name) {
                Ok(raw) => return Ok(Some(Kernel(Handle(raw, Kind::Kernel)))),
                Err(cl::CL_INVALID_KERNEL_NAME) => {}
                Err(code) => return Err(super::failure("clCreateKernel", code)),
            }
        }
        Ok(None)
    }
}

impl Kernel {
    /// Must be asked before any local memory is passed, which would count too.
    pub fn limits(&self, queue: &Queue) -> Result<KernelLimits> {
        let (kernel, device) = (self.0.0, queue.device.raw());
        let get = |name| {
            move |size, to| {
                call!(clGetKernelWorkGroupInfo(kernel, device, name, size, to, null_mut()))
            }
        };
        let required: [usize; 3] = property(get(cl::CL_KERNEL_COMPILE_WORK_GROUP_SIZE))?;
        Ok(KernelLimits {
            largest_group: property(get(cl::CL_KERNEL_WORK_GROUP_SIZE))?,
            required_group: (required[0] > 0).then_some(required),
            local_memory: property::<u64>(get(cl::CL_KERNEL_LOCAL_MEM_SIZE))? as usize,
        })
    }

    /// # Safety
    ///
    /// `value` must be null or readable for `size` bytes, and be what the parameter takes.
    #[inline]
    pub unsafe fn set(&mut self, index: usize, size: usize, value: *const u8) -> Result<()> {
        call!(clSetKernelArg(self.0.0, index as u32, size, value.cast()))
    }

    /// # Safety
    ///
    /// All arguments must have been set to live objects, and the kernel must stay within them.
    #[inline]
    pub unsafe fn launch(
        &mut self,
        queue: &Queue,
        size: &[usize],
        offset: &[usize; 3],
        group: Option<&[usize; 3]>,
    ) -> Result<()> {
        exit::wait_at_end_of_thread(&queue.handle);
        let (queue, dimensions, group) =
            (queue.handle.0, size.len() as u32, group.map_or(null(), |it| it.as_ptr()));
        call!(clEnqueueNDRangeKernel(
            queue,
            self.0.0,
            dimensions,
            offset.as_ptr(),
            size.as_ptr(),
            group,
            0,
            null(),
            null_mut()
        ))?;
        // Otherwise a driver may not start until something waits, and the host's work would not overlap.
        call!(clFlush(queue))
    }
}
