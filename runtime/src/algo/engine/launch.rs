//! Putting a primitive's kernels and ops together into a program, and running it.

use super::demands::{checked_size, weight};
use super::render;
use super::report::Report;
use super::tree::LEAF;
use super::tuning::{Primitive, Shape, Tuning, Work};
use crate::algo::input::cells::Cells;
use crate::device::kernel::{Argument, Recipe};
use crate::device::{Resource, Scratch};
use crate::error::ensure;
use crate::ops::Function;
use crate::ops::source::{Hole, Outline, Parameter, Source};
use crate::trace::{self, Kind, Site};
use crate::{Datatype, Device, DeviceSlice, Grid, Result};

/// The bytes that the fault, and each work-item's discarded stores, have in the report.
const REPORT_STRIDE: usize = 128;
/// How many work-items discard to places of their own.
const DISCARDS: usize = 256;
/// The bytes that the smallest argument takes.
const WORD: usize = 8;

/// The files of a primitive's kernels. No two such lists end with the same one.
pub(super) type Kernels<'a> = &'a [&'static str];

/// One call of a primitive. Its names are macros in the kernels' text.
pub(super) struct Launch<'a> {
    pub device: &'a Device,
    len: usize,
    source: Source,
    defines: Vec<(&'static str, Hole)>,
    rounds: bool,
    tuning: Option<Tuning>,
}

impl<'a> Launch<'a> {
    pub fn over<A, T: Datatype>(
        device: &'a Device,
        len: usize,
        load: impl Function<A, Output = T>,
    ) -> Self {
        let mut launch = Self {
            device,
            len,
            source: Source::default(),
            defines: Vec::new(),
            rounds: false,
            tuning: None,
        };
        launch.define("T", Hole::Type(T::LAYOUT));
        let cuts_loops = device.limits().cuts_loops;
        launch.source.may_fault = cuts_loops;
        launch.define("CUTS_LOOPS", Hole::Number(cuts_loops.into()));
        launch.define("DISCARDS", Hole::Number(DISCARDS));
        launch.value("LEN", &len);
        launch.source.device = device.id();
        launch.function("LOAD", load);
        launch.define("LOAD_MAY_FAULT", Hole::Number(launch.source.may_fault.into()));
        launch
    }

    pub fn define(&mut self, name: &'static str, hole: Hole) {
        self.defines.push((name, hole));
    }

    pub fn may_fault(&mut self) {
        self.source.may_fault = true;
    }

    pub fn value<T: Datatype>(&mut self, name: &'static str, value: &T) {
        let hole = self.source.value(value);
        self.define(name, hole);
    }

    pub fn function<A>(&mut self, name: &'static str, function: impl Function<A>) {
        let hole = function.describe(&mut self.source);
        self.define(name, hole);
    }

    /// If the op `rounds`, the kernels group its calls as in a tree.
    pub fn combine<A, F: Function<A>>(&mut self, combine: F, rounds: bool) {
        self.rounds = rounds;
        self.function("COMBINE", combine);
        self.define("COMMUTES", Hole::Number(F::NAMED.is_some().into()));
        self.define("ROUNDS", Hole::Number(rounds.into()));
        self.define("LEAF", Hole::Number(LEAF));
    }

    /// The slice must outlive the launch.
    pub fn pointer<T: Datatype>(&mut self, name: &'static str, slice: DeviceSlice<T>) {
        let hole = Cells::on_device(slice).pointer(true, &mut self.source);
        self.define(name, hole);
    }

    /// Follows the last function. The kernels keep elements of `size` bytes.
    pub fn tune(&mut self, primitive: Primitive, shape: Shape, size: usize) -> Result<Tuning> {
        self.source.refusal.take().map_or(Ok(()), Err)?;
        let (len, most) = (self.len, isize::MAX as usize);
        ensure!(len <= most, Length, "there are {len} elements, but a device takes at most {most}");
        let Outline { functions, parameters } = &self.source.outline;
        let holes = functions.iter().flat_map(|function| &function.holes);
        let mut largest = 0;
        for hole in holes {
            if let Hole::Type(layout) = hole {
                largest = largest.max(checked_size(layout)?);
            }
        }
        let in_memory = parameters.iter().filter_map(|it| match it {
            Parameter::Buffer(element, _) => Some(element.size),
            _ => None,
        });
        let (widest, weight, rounds) =
            (in_memory.max().unwrap_or(0), weight(functions), self.rounds);
        // A test for a fault between two accesses keeps them apart.
        let has_runs = !self.source.is_misaligned && !self.source.may_fault;
        let work = Work { primitive, len, size, largest, widest, weight, has_runs, rounds };
        let tuning = Tuning::of(self.device, shape, &work);
        self.define("RUN", Hole::Number(tuning.run));
        self.define("GROUP", Hole::Number(tuning.group));
        self.define("ITEMS", Hole::Number(tuning.items));
        Ok(*self.tuning.insert(tuning))
    }

    pub fn tuning(&self) -> Tuning {
        self.tuning.expect("a launch is tuned before it is divided")
    }

    pub fn tiles(&self) -> usize {
        self.len.div_ceil(self.tuning().tile())
    }

    /// Cuts the elements into parts of whole tiles, and counts them. None is empty.
    pub fn divide(&mut self) -> usize {
        let tuning = self.tuning();
        let part = self.len.div_ceil(tuning.parts).next_multiple_of(tuning.tile());
        self.define_parts(part, part)
    }

    /// Like `divide`, with half a part more in front.
    pub fn divide_with_lead(&mut self) -> usize {
        let lead = self.len.div_ceil(2 * self.tuning().parts + 1);
        self.define_parts(lead, 2 * lead)
    }

    fn define_parts(&mut self, first: usize, others: usize) -> usize {
        self.value("FIRST_PART", &first);
        self.value("PART", &others);
        1 + self.len.saturating_sub(first).div_ceil(others)
    }

    /// Runs each named kernel on its number of groups, and waits only if an op can fail. A kernel's
    /// `step` is its place in the list.
    pub fn run(&self, kernels: Kernels, steps: &[(&'static str, usize)]) -> Result<()> {
        let (device, Tuning { shape, group, .. }) = (self.device, self.tuning());
        let (outline, defines) = (self.outline_within_limit(), self.defines.clone());
        let recipe =
            Recipe { outline, defines, kernels: kernels[kernels.len() - 1].as_ptr().addr() };
        let parameters = &recipe.outline.parameters;

        let room = (REPORT_STRIDE * (1 + DISCARDS)).div_ceil(size_of::<Report>());
        let mut report = Scratch::<Report>::new(device, room)?;
        if self.source.may_fault {
            report.view_mut().set(0, Report::CLEAN)?;
        }
        let is_spilled =
            parameters.iter().any(|it| matches!(it, Parameter::Spilled(it, _) if it.size > 0));
        let spilled =
            Scratch::from_bytes(device, if is_spilled { &self.source.values } else { &[] })?;
        let (report, spilled) = (report.view(), spilled.view());
        let mut arguments = Vec::with_capacity(2 * parameters.len());
        for parameter in parameters {
            match *parameter {
                Parameter::Value(layout, at) => {
                    arguments.push(Argument::bytes(&self.source.values[at..][..layout.size]));
                }
                Parameter::Spilled(..) => {}
                Parameter::Buffer(_, index) | Parameter::Table(_, index) => {
                    let (handle, start) = &self.source.buffers[index];
                    // SAFETY: it is from a slice that the algorithm or one of its ops holds.
                    let handle = unsafe { handle.cast::<Resource>().as_ref() };
                    let writes = self.source.written.contains(&index);
                    arguments
                        .extend([Argument::object(device, handle, writes), Argument::value(start)]);
                }
            }
        }

        for (step, &(name, groups)) in (0_u32..).zip(steps).filter(|(_, (_, groups))| *groups > 0) {
            let render = || render::program(device, &recipe, shape, kernels);
            let kernel = device.generated_kernel(&recipe, name, render)?;
            let grid = Grid::new(groups * group).group(group);
            let first = [
                Argument::buffer(&report, true),
                Argument::buffer(&spilled, false),
                Argument::value(&step),
            ];
            let algorithm = || trace::current().map_or(name, |it| it.name);
            let _traced = device.traced(
                || Site { kind: Kind::Kernel, name: algorithm(), detail: name, location: None },
                0,
            );
            // SAFETY: the kernel's parameters were written from this outline. The algorithm holds
            // a borrow of each buffer, and its ops stay within them.
            unsafe { kernel.launch(device, grid, first.iter().chain(&arguments).copied())? };
        }
        let report = self.source.may_fault.then(|| report.get(0)).transpose()?;
        report.and_then(|it| it.fault(&self.source.sites)).map_or(Ok(()), |fault| Err(fault.into()))
    }

    /// The outline, with those values in memory that the device has no room for as arguments.
    fn outline_within_limit(&self) -> Outline {
        let mut outline = self.source.outline.clone();
        let buffers = outline
            .parameters
            .iter()
            .filter(|it| matches!(it, Parameter::Buffer(..) | Parameter::Table(..)));
        // Each buffer comes with its start, after the report, the spilled values and the step.
        let mut bytes = WORD * (3 + 2 * buffers.count());
        for parameter in &mut outline.parameters {
            if let Parameter::Value(layout, at) = *parameter {
                bytes += layout.size.next_multiple_of(WORD);
                if bytes > self.device.limits().arguments {
                    *parameter = Parameter::Spilled(layout, at);
                }
            }
        }
        outline
    }
}
