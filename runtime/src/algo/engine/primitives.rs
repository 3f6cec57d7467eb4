//! The three loops that the algorithms are made of. Each calls its ops only with indices below the
//! length of its domain, and on a device in any order and at once.

use super::tree::{LEAF, Tree, has_floats};
use super::{on_device, on_host};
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
        let (len, mut tree) = (self.len, Tree::new(combine));
        first.map(|first| tree.push(first)).transpose()?;
        match &self.device {
            _ if len == 0 => {}
            Some(device) => {
                for part in on_device::fold(device, len, rounds, load, combine)? {
                    tree.push(part)?;
                }
            }
            None => {
                let leaf = if rounds { LEAF } else { len };
                for start in (0..len).step_by(leaf) {
                    tree.push(on_host::fold(start..len.min(start + leaf), &load, &combine)?)?;
                }
            }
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
            None => Ok(Some(on_host::scan(self.len, first, &load, &combine, &emit)?)),
        }
    }
}
