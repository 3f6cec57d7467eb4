//! Running a generated program, which is compiled the first time that its outline is seen.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ptr;
use std::sync::{Mutex, PoisonError};

use super::render;
use super::tuning::{Shape, Tuning};
use crate::algo::input::At;
use crate::algo::input::cells::Cells;
use crate::device::opencl::Handle;
use crate::device::opencl::memory::Range;
use crate::device::opencl::program::{Kernel, Program};
use crate::device::opencl::quirks;
use crate::error::{Result, error};
use crate::ops::Function;
use crate::ops::fault::{Cause, Fault};
use crate::ops::source::{Hole, Outline, Parameter, Source};
use crate::{Datatype, Device, DeviceSlice};

/// The bytes that the fault, and each work-item's discarded stores, have in the report.
const REPORT_STRIDE: usize = 128;

/// A primitive's kernels in each shape.
pub(super) struct Kernels {
    pub cpu: &'static str,
    pub gpu: &'static str,
}

/// All that a program's text depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Recipe {
    pub outline: Outline,
    pub defines: Vec<(&'static str, Hole)>,
    kernels: usize,
}

struct Compiled {
    program: Program,
    kernels: HashMap<&'static str, Kernel>,
}

/// What a device keeps between calls.
#[derive(Default)]
struct Cache {
    programs: HashMap<Recipe, Compiled>,
    /// Starts with a `Fault`, which is clear between calls.
    report: Option<Handle>,
    /// The values that are too large for arguments, and the room for them.
    spilled: Option<(usize, Handle)>,
}

/// One call of a primitive. Its names are macros in the kernels' text.
pub(super) struct Launch<'a> {
    device: &'a Device,
    len: usize,
    source: Source,
    defines: Vec<(&'static str, Hole)>,
    tuning: Option<Tuning>,
}

impl<'a> Launch<'a> {
    pub fn over<T: Datatype>(device: &'a Device, len: usize, load: impl At<T>) -> Self {
        let mut launch =
            Self { device, len, source: Source::default(), defines: Vec::new(), tuning: None };
        launch.define("T", Hole::Type(T::LAYOUT));
        launch.value("LEN", &len);
        launch.function("LOAD", load);
        launch
    }

    pub fn define(&mut self, name: &'static str, hole: Hole) {
        self.defines.push((name, hole));
    }

    pub fn value<T: Datatype>(&mut self, name: &'static str, value: &T) {
        let hole = self.source.value(value);
        self.define(name, hole);
    }

    pub fn function<A>(&mut self, name: &'static str, function: impl Function<A>) {
        let hole = function.describe(&mut self.source);
        self.define(name, hole);
    }

    pub fn combine<A, F: Function<A>>(&mut self, combine: F) {
        self.function("COMBINE", combine);
        self.define("COMMUTES", Hole::Number(F::COMMUTES.into()));
    }

    /// The slice must outlive the launch.
    pub fn pointer<T: Datatype>(&mut self, name: &'static str, slice: DeviceSlice<T>) {
        let hole = Cells::on_device(slice).pointer(&mut self.source);
        self.define(name, hole);
    }

    /// Follows the last function.
    pub fn tune<T>(&mut self) -> Result<Tuning> {
        let holes = self.source.outline.functions.iter().flat_map(|function| &function.holes);
        let sizes = holes.map(|hole| if let Hole::Type(layout) = hole { layout.size } else { 0 });
        let tuning = Tuning::of(self.device, size_of::<T>(), sizes.max().unwrap_or(0))?;
        self.define("GROUP", Hole::Number(tuning.group));
        self.define("ITEMS", Hole::Number(tuning.items));
        Ok(*self.tuning.insert(tuning))
    }

    fn tuning(&self) -> Tuning {
        self.tuning.expect("a launch is tuned before it is divided")
    }

    /// Cuts the elements into at most `most` parts of whole tiles, and counts them. None is empty.
    pub fn divide(&mut self, most: usize) -> usize {
        let Tuning { group, items, .. } = self.tuning();
        let part = self.len.div_ceil(most).next_multiple_of(group * items);
        self.define_parts(part, part)
    }

    /// Like `divide`, with half a part more in front.
    pub fn divide_with_lead(&mut self, most: usize) -> usize {
        let lead = self.len.div_ceil(2 * most + 1);
        self.define_parts(lead, 2 * lead)
    }

    fn define_parts(&mut self, first: usize, others: usize) -> usize {
        self.value("FIRST_PART", &first);
        self.value("PART", &others);
        1 + self.len.saturating_sub(first).div_ceil(others)
    }

    /// Runs each named kernel on its number of groups, and waits only if an op can fail.
    pub fn run(&self, kernels: &Kernels, steps: &[(&'static str, usize)]) -> Result<()> {
        let (device, tuning) = (self.device, self.tuning());
        let text = if tuning.shape == Shape::Cpu { kernels.cpu } else { kernels.gpu };
        let recipe = Recipe {
            outline: self.source.outline.clone(),
            defines: self.defines.clone(),
            kernels: text.as_ptr().addr(),
        };
        let cache = device.attachment::<Mutex<Cache>>();
        let Cache { programs, report, spilled } =
            &mut *cache.lock().unwrap_or_else(PoisonError::into_inner);
        let compiled = match programs.entry(recipe) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let program =
                    build(device, &render::program(device, new.key(), tuning.shape, text)?)?;
                new.insert(Compiled { program, kernels: HashMap::new() })
            }
        };
        let report = match report {
            Some(report) => report,
            None => {
                let buffer =
                    device.queue().create_buffer(REPORT_STRIDE * (1 + tuning.map_parts))?;
                exchange_fault(device, &buffer, false)?;
                report.insert(buffer)
            }
        };
        let spilled = self.spill(spilled)?;

        for &(name, groups) in steps.iter().filter(|(_, groups)| *groups > 0) {
            let kernel = match compiled.kernels.entry(name) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(
                    compiled
                        .program
                        .kernel(name)?
                        .ok_or_else(|| error!(Build, "{device} lost `{name}`"))?,
                ),
            };
            // SAFETY: the kernel's parameters were written from this outline. The algorithm holds
            // a borrow of each buffer, and its ops stay within them.
            unsafe {
                self.set_arguments(kernel, [report.raw(), spilled])?;
                kernel.launch(
                    device.queue(),
                    &[groups * tuning.group],
                    &[0; 3],
                    Some(&[tuning.group, 1, 1]),
                )?;
            }
        }
        if self.source.may_fault { exchange_fault(device, report, true) } else { Ok(()) }
    }

    /// Uploads the values if any is read from memory, and gives their buffer or null.
    fn spill(&self, kept: &mut Option<(usize, Handle)>) -> Result<*mut std::ffi::c_void> {
        let Source { outline, values, .. } = &self.source;
        let is_spilled =
            |it: &Parameter| matches!(it, Parameter::Spilled(layout, _) if layout.size > 0);
        if !outline.parameters.iter().any(is_spilled) {
            return Ok(ptr::null_mut());
        }
        let (queue, len) = (self.device.queue(), values.len());
        let (_, buffer) = match kept {
            Some(kept) if kept.0 >= len => kept,
            _ => kept.insert((len, queue.create_buffer(len)?)),
        };
        // SAFETY: the range is as long as the values.
        unsafe { queue.write(Range { buffer, offset: 0, len }, values.as_ptr().cast())? };
        Ok(buffer.raw())
    }

    /// # Safety
    ///
    /// The kernel must be one of this launch's program.
    unsafe fn set_arguments(
        &self,
        kernel: &mut Kernel,
        fixed: [*mut std::ffi::c_void; 2],
    ) -> Result<()> {
        let mut index = 0..;
        // SAFETY: each call below passes the size and address of what `render` declared next.
        let mut set = |size, start| unsafe { kernel.set(index.next().unwrap_or(0), size, start) };
        for buffer in &fixed {
            set(size_of_val(buffer), ptr::from_ref(buffer).cast())?;
        }
        for parameter in &self.source.outline.parameters {
            match *parameter {
                Parameter::Value(layout, offset) => {
                    set(layout.size, self.source.values[offset..].as_ptr().cast())?;
                }
                Parameter::Spilled(..) => {}
                Parameter::Buffer(_, index) => {
                    let (buffer, start) = &self.source.buffers[index];
                    set(size_of_val(buffer), ptr::from_ref(buffer).cast())?;
                    set(size_of_val(start), ptr::from_ref(start).cast())?;
                }
            }
        }
        Ok(())
    }
}

fn build(device: &Device, text: &str) -> Result<Program> {
    let rounding = if device.limits().rounds_correctly {
        "-cl-fp32-correctly-rounded-divide-sqrt"
    } else {
        ""
    };
    Program::build(
        device.queue(),
        text,
        &format!("-w {rounding} {}", quirks::options_for_ops(device)),
    )
    .map_err(|error| error.context(format_args!("{device} refused the kernel of an algorithm")))
}

/// Leaves the report clear. If it is `initialised`, first takes its fault as an error.
fn exchange_fault(device: &Device, buffer: &Handle, initialised: bool) -> Result<()> {
    let range = Range { buffer, offset: 0, len: size_of::<Fault>() };
    let (clear, mut fault) = (Fault::from(Cause::None), Fault::from(Cause::None));
    // SAFETY: the range is the size of a fault, and kernels write only valid causes there.
    unsafe {
        if initialised {
            device.queue().read(range, (&raw mut fault).cast())?;
        }
        if !initialised || fault.cause != Cause::None {
            device.queue().write(range, (&raw const clear).cast())?;
        }
    }
    if fault.cause == Cause::None { Ok(()) } else { Err(fault.into()) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{DeviceVec, algo, op};

    #[test]
    fn a_repeated_sort_compiles_nothing_and_reuses_one_spare_copy() -> Result<()> {
        let device = Device::new()?;
        let sort = |factor: u32, len: usize| -> Result<_> {
            let mut keys = DeviceVec::from_elem(&device, 0, len)?;
            algo::tabulate(&mut keys, op!(|i: usize| i as u32 * factor))?;
            algo::sort(&mut keys)?;
            let programs = device.attachment::<Mutex<Cache>>().lock().unwrap().programs.len();
            Ok((programs, device.idle_scratch()))
        };
        let first = sort(0x9e37_79b9, 1 << 22)?;
        let spare: usize = first.1.values().sum();
        assert!((4 << 22..5 << 22).contains(&spare), "{spare}");
        assert_eq!(sort(0x85eb_ca6b, 3 << 20)?, first);

        device.release_scratch();
        assert!(device.idle_scratch().is_empty());
        Ok(())
    }
}
