//! All ways around the faults of particular drivers.

use std::cell::RefCell;
use std::ptr::{null, null_mut};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::devices::Features;
use super::{Event, Handle, Kind, Queue, call, cl, create, enqueue, property};
use crate::device::kernel::{CheckedGrid, KernelLimits};
use crate::error::{Result, ensure};
use crate::{Device, DeviceInfo, DeviceKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Driver {
    IntelCpu,
    Oclgrind,
    PoclCpu,
    Rusticl,
    /// Rusticl on the CPU.
    Llvmpipe,
    Other,
}

impl Driver {
    pub fn of(device: &DeviceInfo) -> Self {
        match (device.platform.as_str(), device.kind) {
            ("Oclgrind", _) => Self::Oclgrind,
            ("Portable Computing Language", DeviceKind::Cpu) => Self::PoclCpu,
            ("rusticl", DeviceKind::Cpu) => Self::Llvmpipe,
            ("rusticl", _) => Self::Rusticl,
            (platform, DeviceKind::Cpu) if platform.contains("Intel") => Self::IntelCpu,
            _ => Self::Other,
        }
    }

    fn is_rusticl(self) -> bool {
        matches!(self, Self::Rusticl | Self::Llvmpipe)
    }

    /// llvmpipe ends a work-item's loops, with no word, after 65,535 rounds in all.
    pub fn cuts_loops(self) -> bool {
        self == Self::Llvmpipe
    }

    /// llvmpipe ignores branches that nest more than 80 deep. Kernels take a few of those.
    pub fn nesting(self) -> Option<usize> {
        (self == Self::Llvmpipe).then_some(70)
    }
}

/// Loaders and drivers set themselves up in the first call, and not all of them lock.
pub fn lock_discovery() -> MutexGuard<'static, ()> {
    static DISCOVERY: Mutex<()> = Mutex::new(());
    DISCOVERY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Waits for all commands. In Mesa 22, `clFinish` overlooks those that have been flushed.
pub fn finish(driver: Driver, queue: &Handle) -> Result<()> {
    if !driver.is_rusticl() {
        return call!(clFinish(queue.0));
    }
    Event::after(queue)?.wait()
}

/// In Mesa 22, a blocking call returns at once if another thread has flushed its command.
pub fn after_blocking(driver: Driver, queue: &Handle) -> Result<()> {
    if driver.is_rusticl() { finish(driver, queue) } else { Ok(()) }
}

/// Has `set` pass a value of `size`. Mesa 22 wants a struct without the padding at its end.
#[inline]
pub fn pass_value(driver: Driver, size: usize, set: impl Fn(usize) -> Result<()>) -> Result<()> {
    set(size).or_else(|error| {
        let is_taken = driver.is_rusticl() && (1..size).rev().any(|shorter| set(shorter).is_ok());
        if is_taken { Ok(()) } else { Err(error) }
    })
}

/// Mesa 22 counts a kernel's `local` variables twice. llvmpipe finds room for any amount.
pub fn local_memory(driver: Driver, reported: usize) -> usize {
    if driver == Driver::Llvmpipe { reported / 2 } else { reported }
}

/// Without this flag, PoCL takes a buffer's memory at its first use, and aborts if there is none.
pub fn buffer_flags(device: &Features) -> u64 {
    if device.driver == Driver::PoclCpu { cl::CL_MEM_ALLOC_HOST_PTR } else { 0 }
}

/// Intel's runtime for the CPU rings through one slot more than it allocates, and so corrupts the
/// heap. It gets a longer pipe, whose first word, the number of slots, is then lowered.
pub fn create_pipe(queue: &Queue, packet: u32, capacity: u32) -> Result<Handle> {
    const HEADER: usize = 128;
    // AMD's driver refuses this flag together with `CL_MEM_READ_WRITE`.
    let (flags, slots) = (cl::CL_MEM_HOST_NO_ACCESS, capacity + 1);
    let create = |capacity| {
        create!(clCreatePipe(queue.context.0, flags, packet, capacity, null()))
            .map(|raw| Handle(raw, Kind::Memory))
    };
    if queue.features.driver == Driver::IntelCpu {
        let pipe = create(slots)?;
        let bytes: usize = property(|size, to| {
            call!(clGetMemObjectInfo(pipe.0, cl::CL_MEM_SIZE, size, to, null_mut()))
        })?;
        if bytes == HEADER + slots as usize * packet as usize {
            enqueue!(queue, clEnqueueFillBuffer(pipe.0, (&raw const slots).cast(), 4, 0, 4))?;
            return Ok(pipe);
        }
    }
    create(capacity)
}

/// Mesa 22 makes an image in a buffer, but its kernels read only zeros from it.
pub fn check_images_in_buffers(device: &Device) -> Result<()> {
    let is_mesa = device.opencl()?.features.driver == Driver::Llvmpipe;
    ensure!(!is_mesa, Unavailable, "{device} reads only zeros from an image in a buffer");
    Ok(())
}

/// What goes in front of a program that is generated from ops.
pub fn before_ops(device: &Features) -> String {
    let mesa = concat!(include_str!("mesa_pointers.cl"), include_str!("mesa_structs.cl"));
    let own = if device.driver.is_rusticl() { mesa } else { "" };
    let built_ins = if skips_header(device) { include_str!("pocl_built_ins.cl") } else { "" };
    let is_listed = |it: &String| it == "cl_khr_subgroups" || it == "cl_intel_subgroups";
    let listed =
        if device.extensions.iter().any(is_listed) { "#define LISTS_SUB_GROUPS\n" } else { "" };
    [built_ins, listed, include_str!("before_ops.cl"), own].concat()
}

/// Only in the versions whose headers are known to allow it.
fn skips_header(device: &Features) -> bool {
    device.driver == Driver::PoclCpu && matches!(device.major_version, Some(3..=7))
}

/// What goes in front of a user's source.
pub fn before_source(device: &Features, has_native_pipes: bool) -> &'static str {
    match device.driver {
        Driver::IntelCpu if has_native_pipes => include_str!("intel_pipes.cl"),
        Driver::Oclgrind => include_str!("oclgrind_vendors.cl"),
        Driver::PoclCpu => include_str!("pocl_sub_groups.cl"),
        Driver::Rusticl | Driver::Llvmpipe => include_str!("mesa_pointers.cl"),
        _ => "",
    }
}

/// What goes in front of a program in which `wrapper` calls a `kernel` that has `local` variables.
/// Oclgrind and PoCL 3 give a group its own only of those whose names start with the wrapper's, and
/// PoCL only if they have been inlined. Its name needs a dot, which takes a declaration to give.
pub fn before_wrapping(device: &Features, kernel: &str, wrapper: &str) -> String {
    match device.driver {
        Driver::Oclgrind => format!("#pragma redefine_extname {kernel} {wrapper}_wrapped\n"),
        Driver::PoclCpu => format!(
            r#"#pragma push_macro("{kernel}")
#undef {kernel}
#define {kernel}(...) _Pragma("pop_macro(\"{kernel}\")") {kernel}(__VA_ARGS__) \
    __asm__("{wrapper}.wrapped") __attribute__((always_inline)); kernel void {kernel}(__VA_ARGS__)
"#
        ),
        _ => String::new(),
    }
}

/// A driver's list of a kernel's attributes, made fit to compile. Oclgrind, which needs none,
/// garbles them.
pub fn attributes(device: &Features, listed: &str) -> String {
    match device.driver {
        Driver::Oclgrind => String::new(),
        Driver::PoclCpu => listed.replace("work_group_size_hint", "hetero_hinted_sub_group"),
        _ => {
            let find = |name| listed[listed.find(name)?..].split_inclusive(')').next();
            // The separators vary, and Intel's runtime lists some that it would not compile.
            let known = [
                "reqd_work_group_size",
                "work_group_size_hint",
                "vec_type_hint",
                "qcom_reqd_sub_group_size",
            ];
            known.into_iter().filter_map(find).map(|it| format!("__attribute__(({it})) ")).collect()
        }
    }
}

pub fn options_for_ops(device: &Features) -> &'static str {
    match device.driver {
        // It cannot run all that its own optimiser or inliner makes of an op.
        Driver::Oclgrind => "-cl-opt-disable -DFUNCTION=static",
        _ if skips_header(device) => "-D_OPENCL_H_",
        _ => "",
    }
}

/// Some drivers count their warnings aloud on standard error.
pub fn quietly(options: &str) -> String {
    if options.contains("-Werror") { options.into() } else { format!("-w {options}") }
}

/// The lines of a compiler's `log` without its remarks. Oclgrind's ignore the `#line` marks of
/// `code`, so this applies them.
pub fn messages(log: &str, code: &str) -> impl Iterator<Item = String> {
    let relocate = move |message: &str| {
        let (line, rest) = message.strip_prefix("input.cl:")?.split_once(':')?;
        let before: Vec<_> =
            code.lines().take(line.parse::<usize>().ok()?.checked_sub(1)?).collect();
        let mut marks = before.iter().rev().enumerate();
        let (since, mark) = marks.find_map(|(at, it)| Some((at, it.strip_prefix("#line ")?)))?;
        let (first, file) = mark.split_once(' ')?;
        Some(format!("{}:{}:{rest}", file.trim_matches('"'), first.parse::<usize>().ok()? + since))
    };
    let lines = log.lines().filter(|line| !line.starts_with("remark:"));
    lines.map(move |line| relocate(line).unwrap_or_else(|| line.into()))
}

/// PoCL renames a kernel that is named like a built-in function.
pub fn spellings(kernel: &str) -> [String; 2] {
    [kernel.into(), format!("_cl_{kernel}")]
}

/// The group to launch with. PoCL and llvmpipe count groups in 32 bits, and PoCL aborts if it has to
/// choose among groups of under 8. Where either could matter, this takes one that divides the grid.
#[inline]
pub fn group(
    device: &Device,
    kernel: &KernelLimits,
    grid: &CheckedGrid,
) -> Result<Option<[usize; 3]>> {
    let most = match device.opencl()?.features.driver {
        Driver::PoclCpu => u32::MAX as usize,
        Driver::Llvmpipe => i32::MAX as usize,
        _ => return Ok(grid.group),
    };
    let items: usize = grid.size.iter().product();
    if items <= most && kernel.max_group_size >= 8 {
        return Ok(grid.group);
    }
    let group = grid.group.unwrap_or_else(|| {
        grid.dividing_group(kernel.max_group_size, device.info().max_group_sides)
    });
    let groups = items / group.iter().product::<usize>();
    ensure!(
        groups <= most,
        InvalidInput,
        "the grid has {groups} groups of {group:?}, but {device} runs at most {most}"
    );
    Ok(Some(group))
}

/// Drivers crash if the process ends while their threads still compile or run a kernel. A queue
/// waits when it is dropped. For one that never is, each thread that launched on it waits when it
/// ends. `atexit` would be too late: by then, the driver's compiler has freed some of its statics.
#[inline]
pub fn wait_at_end_of_thread(Queue { handle, features, .. }: &Queue) {
    thread_local! {
        static USED: RefCell<UsedQueues> = const { RefCell::new(UsedQueues(Vec::new())) };
    }
    // This fails only in a destructor that runs after ours.
    let _ = USED.try_with(|used| {
        let UsedQueues(queues) = &mut *used.borrow_mut();
        if !queues.iter().any(|(known, _)| known.as_ptr() == Arc::as_ptr(handle)) {
            queues.retain(|(known, _)| known.strong_count() > 0);
            queues.push((Arc::downgrade(handle), features.driver));
        }
    });
}

struct UsedQueues(Vec<(Weak<Handle>, Driver)>);

impl Drop for UsedQueues {
    fn drop(&mut self) {
        for (queue, driver) in &self.0 {
            let _ = queue.upgrade().map(|queue| finish(*driver, &queue));
        }
    }
}
