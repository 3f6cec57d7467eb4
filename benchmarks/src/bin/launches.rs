//! Times the launch of a tiny kernel, beside raw `opencl3` calls on the same queue, and compares
//! `Device::time` with the driver's events.

use std::alloc::{GlobalAlloc, Layout, System};
use std::error::Error;
use std::ptr::null;
use std::sync::atomic::{AtomicUsize, Ordering};

use hetero::{Device, DeviceVec, opencl};
use hetero_benchmarks::{Target, seconds, side_by_side};
use opencl3::command_queue::{CL_QUEUE_PROFILING_ENABLE, CommandQueue};
use opencl3::context::Context;
use opencl3::kernel::Kernel;
use opencl3::program::Program;
use opencl3::types::cl_mem;

const COST: Target = Target::AtMost(1.05);
const DISAGREEMENT: Target = Target::AtMost(0.05);
const ITEMS: usize = 64;
const LAUNCHES: usize = 500;
const ROUNDS: usize = 101;

macro_rules! for_both {
    ($source:literal) => {
        const SOURCE: &str = $source;

        #[hetero::kernels(source = $source)]
        mod source {}
    };
}

for_both! {"
    kernel void axpy(float a, global const float *x, global float *y) {
        y[get_global_id(0)] += a * x[get_global_id(0)];
    }
    // OpenCL has no pointer into a buffer, so a raw call passes the offset.
    kernel void axpy_from(float a, global const float *x, global float *y, ulong first) {
        y[get_global_id(0)] += a * x[first + get_global_id(0)];
    }
"}

struct Counting(AtomicUsize);

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(1, Ordering::Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATIONS: Counting = Counting(AtomicUsize::new(0));

fn set_arguments(kernel: &Kernel, [x, y]: [cl_mem; 2]) -> opencl3::Result<()> {
    // SAFETY: the arguments have the kernel's types.
    unsafe {
        kernel.set_arg(0, &1.0_f32)?;
        kernel.set_arg(1, &x)?;
        kernel.set_arg(2, &y)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let context = Context::from_device(&opencl::device_id(&Device::new()?).into())?;
    let queue = CommandQueue::create_default(&context, 0)?;
    // SAFETY: the queue is live.
    let device = unsafe { opencl::adopt(queue.get())? };
    let program = Program::create_and_build_from_source(&context, SOURCE, "")?;
    let (kernel, kernels) = (Kernel::create(&program, "axpy")?, source::load(&device)?);
    let kernel_from = Kernel::create(&program, "axpy_from")?;

    let x = DeviceVec::from_elem(&device, 1.0, ITEMS + 1)?;
    let (mut y, raw_y) = (DeviceVec::from_elem(&device, 0.0, ITEMS)?, x.try_clone()?);
    let mut bound = |first: usize| {
        // SAFETY: both buffers hold an element for each work-item.
        unsafe { kernels.axpy(ITEMS, 1.0, &x.slice(first..), &mut y).expect("a launch") };
    };
    let buffers = [&x, &raw_y].map(opencl::as_raw);
    // SAFETY: as above.
    let raw = |first: usize| unsafe {
        let kernel = if first == 0 { &kernel } else { &kernel_from };
        set_arguments(kernel, buffers)?;
        if first > 0 {
            kernel.set_arg(3, &first)?;
        }
        queue.enqueue_nd_range_kernel(kernel.get(), 1, null(), &ITEMS, null(), &[]).map(drop)
    };

    println!("{device}: hetero/raw {COST}");
    println!("{:34}{:>12}{:>12}{:>14}", "", "hetero us", "raw us", "hetero/raw");
    for (name, first, batch) in [
        ("launches in a row", 0, LAUNCHES),
        ("launches in a row, with a slice", 1, LAUNCHES),
        ("a wait after each launch", 0, 1),
    ] {
        let time = |launch: &mut dyn FnMut()| {
            seconds(|| {
                for _ in 0..LAUNCHES / batch {
                    (0..batch).for_each(|_| launch());
                    device.finish().expect("a wait");
                }
            })
        };
        let [ours, theirs] = side_by_side(
            ROUNDS,
            [&mut || time(&mut || bound(first)), &mut || {
                time(&mut || raw(first).expect("a launch"))
            }],
        );
        let [a, b] = [&ours, &theirs].map(|it| it.median() * 1e6 / LAUNCHES as f64);
        println!("{name:34}{a:12.2}{b:12.2}{:>14}", COST.judge(ours.over(&theirs)));
    }

    let before = ALLOCATIONS.0.load(Ordering::Relaxed);
    (0..LAUNCHES).for_each(|index| bound(index % 2));
    let allocations = ALLOCATIONS.0.load(Ordering::Relaxed) - before;
    println!(
        "allocations in {LAUNCHES} launches: {}",
        Target::AtMost(0.0).judge(allocations as f64)
    );
    assert_eq!(y.get(ITEMS - 1)?, ((3 * (ROUNDS + 1) + 1) * LAUNCHES) as f32);

    println!("Device::time over the driver's events, off by {DISAGREEMENT}");
    let profiled = CommandQueue::create_default(&context, CL_QUEUE_PROFILING_ENABLE)?;
    for items in [1 << 20, 1 << 24] {
        let (x, mut y) = (
            DeviceVec::from_elem(&device, 1.0, items)?,
            DeviceVec::from_elem(&device, 0.0, items)?,
        );
        set_arguments(&kernel, [&x, &y].map(opencl::as_raw))?;
        device.finish()?;
        // SAFETY: both buffers hold an element for each work-item.
        let mut ours = || device.time(|| unsafe { kernels.axpy(items, 1.0, &x, &mut y) });
        let theirs = || -> opencl3::Result<u64> {
            // SAFETY: as above.
            let event = unsafe {
                profiled.enqueue_nd_range_kernel(kernel.get(), 1, null(), &items, null(), &[])?
            };
            event.wait()?;
            Ok(event.profiling_command_end()? - event.profiling_command_start()?)
        };
        let [ours, theirs] = side_by_side(
            ROUNDS,
            [&mut || ours().expect("a launch").as_secs_f64(), &mut || {
                theirs().expect("a launch") as f64 / 1e9
            }],
        );
        let [a, b] = [&ours, &theirs].map(|it| it.median() * 1e6);
        let name = format!("{items} items");
        println!(
            "{name:34}{a:12.2}{b:12.2}{:>14}",
            DISAGREEMENT.judge((ours.over(&theirs) - 1.0).abs())
        );
    }
    Ok(())
}
