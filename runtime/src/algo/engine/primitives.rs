//! The loops that the algorithms are made of. Each calls its ops only with indices below the length
//! of its domain, in any order and at once. So what the ops write for one index, they must not
//! touch for another.

use std::ops::Range;

use super::intrinsics::{blaming, numbered};
use super::on_host::GRAIN;
use super::tree::{Tree, has_floats};
use super::{in_warps, on_device, on_host};
use crate::algo::input::{At, Domain};
use crate::algo::output::Sink;
use crate::ops::{Function, Sum};
use crate::{Datatype, DeviceSlice, Result, op};

impl Domain {
    /// Calls `store(i, load(i))` for each index.
    pub fn map<T: Datatype>(
        &self,
        load: impl At<T>,
        store: impl Function<(usize, T)>,
    ) -> Result<()> {
        self.map_by(GRAIN, load, store, None)
    }

    /// Like `map`, for an output that `load` does not read.
    pub fn overwrite<'a, T: Datatype>(
        &self,
        load: impl At<T>,
        output: impl Sink<'a, T>,
    ) -> Result<()> {
        self.map_by(GRAIN, load, output, output.cells().and_then(|it| it.device))
    }

    /// Like `map`, for stores that may collide. The host does them in order.
    pub fn scatter<T: Datatype>(
        &self,
        load: impl At<T>,
        store: impl Function<(usize, T)>,
    ) -> Result<()> {
        self.map_by(self.len, load, store, None)
    }

    /// Calls `work(i)` for each index, each of which stands for many elements.
    pub fn walk(&self, work: impl At<()>) -> Result<()> {
        self.map_by(1, op!(|_: usize| ()), op!(|i: usize, _: ()| work.call(i)), None)
    }

    fn map_by<T: Datatype>(
        &self,
        grain: usize,
        load: impl At<T>,
        store: impl Function<(usize, T)>,
        target: Option<DeviceSlice<T>>,
    ) -> Result<()> {
        let load = numbered(load);
        let walk = |mut range: Range<usize>| {
            let (load, store) = (load, store);
            range.try_for_each(|i| store.evaluate((i, load.evaluate((i,))?)).map(drop))
        };
        match &self.device {
            _ if self.len == 0 => Ok(()),
            Some(device) => on_device::map(device, self.len, None, load, store, target),
            // SAFETY: the rule of this module.
            None => Ok(unsafe { on_host::map(self.len, grain, walk) }?),
        }
    }

    /// Like `map`, for elements in rows of `width`. `locate` makes an index and an argument of
    /// `load` of a row and a column, and compilers keep what depends on the row alone.
    pub fn map_rows<A: Datatype, T: Datatype>(
        &self,
        width: usize,
        locate: impl Function<(usize, usize), Output = (usize, A)>,
        load: impl Function<(A,), Output = T>,
        store: impl Function<(usize, T)>,
    ) -> Result<()> {
        let load = blaming(load);
        let load = op!(|row: usize, column: usize| {
            let (i, argument) = locate.call(row, column);
            load.call(i, argument)
        });
        let store = op!(
            |row: usize, column: usize, value: T| store.call(locate.call(row, column).0, value)
        );
        let walk = |Range { start, end }: Range<usize>| {
            let (load, store) = (load, store);
            (start / width..end.div_ceil(width)).try_for_each(|row| {
                let mut columns = start.saturating_sub(row * width)..width.min(end - row * width);
                columns.try_for_each(|at| {
                    store.evaluate((row, at, load.evaluate((row, at))?)).map(drop)
                })
            })
        };
        match &self.device {
            _ if self.len == 0 => Ok(()),
            Some(device) => on_device::map(device, self.len, Some(width), load, store, None),
            // SAFETY: the rule of this module.
            None => Ok(unsafe { on_host::map(self.len, GRAIN, walk) }?),
        }
    }

    /// Combines `first`, if there is one, and all that `load` gives, in order.
    pub fn fold<T: Datatype>(
        &self,
        first: Option<T>,
        load: impl At<T>,
        combine: impl Function<(T, T), Output = T>,
    ) -> Result<Option<T>> {
        self.fold_as(const { has_floats(T::LAYOUT) }, first, load, combine)
    }

    /// Like `fold`, for an op that gives one of its arguments, and so rounds nothing.
    pub fn select<T: Datatype>(
        &self,
        load: impl At<T>,
        choose: impl Function<(T, T), Output = T>,
    ) -> Result<Option<T>> {
        self.fold_as(false, None, load, choose)
    }

    fn fold_as<T: Datatype>(
        &self,
        rounds: bool,
        first: Option<T>,
        load: impl At<T>,
        combine: impl Function<(T, T), Output = T>,
    ) -> Result<Option<T>> {
        let (len, load, mut tree) = (self.len, numbered(load), Tree::new(combine));
        let totals = match &self.device {
            _ if len == 0 => Vec::new(),
            Some(device) => on_device::fold(device, len, rounds, load, combine)?,
            None => on_host::fold(len, rounds, load, combine)?,
        };
        for total in first.into_iter().chain(totals) {
            tree.push(total)?;
        }
        Ok(tree.total())
    }

    /// Calls `emit(i, before, after)` with the running totals without and with element `i`, which
    /// it may overwrite. If there is no `first`, the first `before` means nothing.
    pub fn scan<T: Datatype>(
        &self,
        first: Option<T>,
        load: impl At<T>,
        combine: impl Function<(T, T), Output = T>,
        emit: impl Function<(usize, T, T)>,
    ) -> Result<()> {
        self.scan_and_read::<T, false>(first, load, combine, emit).map(drop)
    }

    /// Like `scan`, but waits for the last total.
    pub fn scan_to_total<T: Datatype>(
        &self,
        first: Option<T>,
        load: impl At<T>,
        combine: impl Function<(T, T), Output = T>,
        emit: impl Function<(usize, T, T)>,
    ) -> Result<Option<T>> {
        self.scan_and_read::<T, true>(first, load, combine, emit)
    }

    /// Calls `emit(i, count, flag, element)` with the count of true flags before each index, and
    /// counts them all.
    pub fn enumerate<T: Datatype>(
        &self,
        flags: impl At<bool>,
        at: impl At<T>,
        emit: impl Function<(usize, usize, bool, T), Output = ()>,
    ) -> Result<usize> {
        let flags = op!(|i: usize| flags.call(i) as usize);
        if let Some(device) =
            self.device.as_ref().filter(|_| cfg!(feature = "cuda") && self.len > 0)
            && in_warps::suit::<T>(device)?
        {
            return in_warps::enumerate(device, self.len, numbered(flags), at, emit);
        }
        let emit = op!(|i: usize, before: usize, after: usize| {
            emit.call(i, before, after != before, at.call(i))
        });
        Ok(self.scan_to_total(Some(0), flags, Sum, emit)?.unwrap_or(0))
    }

    fn scan_and_read<T: Datatype, const READ: bool>(
        &self,
        first: Option<T>,
        load: impl At<T>,
        combine: impl Function<(T, T), Output = T>,
        emit: impl Function<(usize, T, T)>,
    ) -> Result<Option<T>> {
        let load = numbered(load);
        match &self.device {
            _ if self.len == 0 => Ok(first),
            Some(device) => {
                let totals = on_device::scan(device, self.len, first, load, combine, emit)?;
                READ.then(|| totals.view().get(0)).transpose()
            }
            // SAFETY: the rule of this module.
            None => Ok(Some(unsafe { on_host::scan(self.len, first, load, combine, emit) }?)),
        }
    }
}
