//! The programs that are generated from ops, each built the first time that it is asked for.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use super::Kernel;
use crate::Device;
use crate::device::backend::Binary;
use crate::error::{Result, error};
use crate::ops::source::{Hole, Outline};

/// All that a generated program's text depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Recipe {
    pub outline: Outline,
    pub defines: Vec<(&'static str, Hole)>,
    /// The address of the kernels' own text.
    pub kernels: usize,
}

#[derive(Default)]
pub(crate) struct Cache(Mutex<HashMap<Recipe, Built>>);

struct Built {
    binary: Binary,
    kernels: HashMap<&'static str, Arc<Kernel>>,
}

impl Device {
    /// A kernel of the program of `recipe`, whose text is asked for only if it is new here.
    pub(crate) fn generated_kernel(
        &self,
        recipe: &Recipe,
        name: &'static str,
        text: impl FnOnce() -> Result<String>,
    ) -> Result<Arc<Kernel>> {
        let mut cache = self.cache().0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(kernel) = cache.get(recipe).and_then(|built| built.kernels.get(name)) {
            return Ok(kernel.clone());
        }
        let built = match cache.entry(recipe.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let binary = self.queue().build_generated(&text()?).map_err(|it| {
                    it.context(format_args!("{self} refused the kernel of an algorithm"))
                })?;
                new.insert(Built { binary, kernels: HashMap::new() })
            }
        };
        let entry =
            built.binary.entry(name)?.ok_or_else(|| error!(Build, "{self} lost `{name}`"))?;
        let kernel = Arc::new(Kernel::new(self, entry, &[])?);
        built.kernels.insert(name, kernel.clone());
        Ok(kernel)
    }
}

#[cfg(test)]
mod tests {
    use crate::{Device, DeviceVec, Result, algo, op};

    #[test]
    fn a_repeated_sort_compiles_nothing_and_reuses_one_spare_copy() -> Result<()> {
        let device = Device::new()?;
        let sort = |factor: u32, len: usize| -> Result<_> {
            let mut keys = DeviceVec::from_elem(&device, 0, len)?;
            algo::tabulate(&mut keys, op!(|i: usize| i as u32 * factor))?;
            algo::sort(&mut keys)?;
            let mut idle = Vec::from_iter(device.scratch().lock().iter().map(|(size, _)| *size));
            idle.sort();
            Ok((device.cache().0.lock().unwrap().len(), idle))
        };
        let first = sort(0x9e37_79b9, 1 << 22)?;
        assert!((4 << 22..5 << 22).contains(&first.1.iter().sum::<usize>()), "{first:?}");
        assert_eq!(sort(0x85eb_ca6b, 3 << 20)?, first);

        device.release_scratch();
        assert!(device.scratch().lock().is_empty());
        Ok(())
    }
}
