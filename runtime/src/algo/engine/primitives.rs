//! The three loops that the algorithms are made of. Each calls its ops only with indices below the
//! length of its domain, and on a device in any order and at once.

use super::on_device;
use crate::algo::input::{At, Domain};
use crate::ops::Function;
use crate::{Datatype, Result};

impl Domain {
    /// Calls `store(i, load(i))` for each index.
    pub fn map<T: Datatype>(
        &self,
        load: impl At<T>,
        store: impl Function<(usize, T)>,
    ) -> Result<()> {
        match &self.device {
            _ if self.len == 0 => Ok(()),
            Some(device) => on_device::map(device, self.len, load, store),
            None => (0..self.len).try_for_each(|i| {
                store.evaluate((i, load.evaluate((i,))?))?;
                Ok(())
            }),
        }
    }

    /// Combines `first`, if there is one, and all that `load` gives, in order.
    pub fn fold<T: Datatype>(
        &self,
        first: Option<T>,
        load: impl At<T>,
        combine: impl Function<(T, T), Output = T>,
    ) -> Result<Option<T>> {
        let step = |total, next| Ok(combine.evaluate((total, next))?);
        match (&self.device, first) {
            _ if self.len == 0 => Ok(first),
            (Some(device), _) => {
                let mut parts =
                    first.into_iter().chain(on_device::fold(device, self.len, load, combine)?);
                parts.next().map(|first| parts.try_fold(first, step)).transpose()
            }
            (None, _) => {
                let (first, start) =
                    if let Some(it) = first { (it, 0) } else { (load.evaluate((0,))?, 1) };
                (start..self.len)
                    .try_fold(first, |total, i| step(total, load.evaluate((i,))?))
                    .map(Some)
            }
        }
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

    fn scan_and_read<T: Datatype, const READ: bool>(
        &self,
        first: Option<T>,
        load: impl At<T>,
        combine: impl Function<(T, T), Output = T>,
        emit: impl Function<(usize, T, T)>,
    ) -> Result<Option<T>> {
        match &self.device {
            _ if self.len == 0 => Ok(first),
            Some(device) => {
                let totals = on_device::scan(device, self.len, first, load, combine, emit)?;
                READ.then(|| totals.view().get(0)).transpose()
            }
            None => (0..self.len).try_fold(first, |before, i| {
                let next = load.evaluate((i,))?;
                let after = before.map_or(Ok(next), |before| combine.evaluate((before, next)))?;
                emit.evaluate((i, before.unwrap_or(next), after))?;
                Ok(Some(after))
            }),
        }
    }
}
