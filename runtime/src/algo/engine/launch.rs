//! Putting a primitive's kernels and ops together into a program, and running it.

use super::render;
use super::report::Report;
use super::tree::LEAF;
use super::tuning::{Shape, Tuning, checked_size};
use crate::algo::input::cells::Cells;
use crate::device::kernel::{Argument, Recipe};
use crate::device::{Handle, Scratch};
use crate::error::ensure;
use crate::ops::Function;
use crate::ops::source::{Hole, Outline, Parameter, Source};
use crate::{Datatype, Device, DeviceSlice, Grid, Result};

/// The bytes that the fault, and each work-item's discarded stores, have in the report.
const REPORT_STRIDE: usize = 128;
/// How many work-items discard to places of their own.
const DISCARDS: usize = 256;
/// The bytes that the smallest argument takes.
const WORD: usize = 8;

/// A primitive's kernels in each shape.
pub(super) struct Kernels {
    pub cpu: &'static str,
    pub gpu: &'static str,
}

/// One call of a primitive. Its names are macros in the kernels' text.
pub(super) struct Launch<'a> {
    device: &'a Device,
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
        let hole = Cells::on_device(slice).pointer(&mut self.source);
        self.define(name, hole);
    }

    /// Follows the last function.
    pub fn tune<T>(&mut self) -> Result<Tuning> {
        self.source.refusal.take().map_or(Ok(()), Err)?;
        let (len, most) = (self.len, isize::MAX as usize);
        ensure!(len <= most, Length, "there are {len} elements, but a device takes at most {most}");
        let holes = self.source.outline.functions.iter().flat_map(|function| &function.holes);
        let mut largest = 0;
        for hole in holes {
            if let Hole::Type(layout) = hole {
                largest = largest.max(checked_size(layout)?);
            }
        }
        let tuning = Tuning::of(self.device, self.len, size_of::<T>(), largest, self.rounds)?;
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
        let (device, Tuning { shape, group, .. }) = (self.device, self.tuning());
        let text = if shape == Shape::Cpu { kernels.cpu } else { kernels.gpu };
        let (outline, defines) = (self.outline_within_limit(), self.defines.clone());
        let recipe = Recipe { outline, defines, kernels: text.as_ptr().addr() };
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
        let mut arguments = vec![Argument::buffer(&report), Argument::buffer(&spilled)];
        for parameter in parameters {
            match *parameter {
                Parameter::Value(layout, at) => {
                    arguments.push(Argument::bytes(&self.source.values[at..][..layout.size]));
                }
                Parameter::Spilled(..) => {}
                Parameter::Buffer(_, index) | Parameter::Table(_, index) => {
                    let (handle, start) = &self.source.buffers[index];
                    // SAFETY: it is from a slice that the algorithm or one of its ops holds.
                    let handle = unsafe { handle.cast::<Handle>().as_ref() };
                    arguments.extend([Argument::object(device, handle), Argument::value(start)]);
                }
            }
        }

        for &(name, groups) in steps.iter().filter(|(_, groups)| *groups > 0) {
            let render = || render::program(device, &recipe, shape, text);
            let kernel = device.generated_kernel(&recipe, name, render)?;
            let grid = Grid::new(groups * group).group(group);
            // SAFETY: the kernel's parameters were written from this outline. The algorithm holds
            // a borrow of each buffer, and its ops stay within them.
            unsafe { kernel.launch(device, grid, arguments.iter().copied())? };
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
        // Each buffer comes with its start, and the report and the spilled values make one more pair.
        let mut bytes = 2 * WORD * (1 + buffers.count());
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
