//! The programs of a device, each built the first time that it is asked for.

use std::any::Any;
use std::collections::hash_map::{Entry, HashMap};
use std::sync::{Arc, Mutex};

use super::{BuildOptions, Kernel};
use crate::Device;
use crate::device::backend::Binary;
use crate::device::lock;
use crate::error::{Result, error};
use crate::ops::source::{Hole, Outline};
use crate::trace::{self, Kind};

/// All that a generated program's text depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Recipe {
    pub outline: Outline,
    pub defines: Vec<(&'static str, Hole)>,
    /// The address of the kernels' own text.
    pub kernels: usize,
}

#[derive(Default)]
pub(crate) struct Cache {
    generated: Mutex<HashMap<Recipe, Built>>,
    /// By the address of their sources.
    modules: Mutex<HashMap<(usize, BuildOptions), Module>>,
}

type Module = Arc<dyn Any + Send + Sync>;

struct Built {
    binary: Binary,
    kernels: HashMap<&'static str, Arc<Kernel>>,
}

impl Device {
    /// What `build` made of this source with these options.
    pub(in crate::device) fn built<S, T: Any + Send + Sync>(
        &self,
        source: &'static S,
        options: &BuildOptions,
        build: impl Fn(&BuildOptions) -> Result<T>,
    ) -> Result<Arc<T>> {
        let mut modules = lock(&self.cache().modules);
        let module = match modules.entry((std::ptr::from_ref(source).addr(), options.clone())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Arc::new(options.blame(build)?)),
        };
        Ok(module.clone().downcast().expect("a source is always built into the same type"))
    }

    /// A kernel of the program of `recipe`, whose text is asked for only if it is new here.
    pub(crate) fn generated_kernel(
        &self,
        recipe: &Recipe,
        name: &'static str,
        text: impl FnOnce() -> Result<String>,
    ) -> Result<Arc<Kernel>> {
        let mut cache = lock(&self.cache().generated);
        if let Some(kernel) = cache.get(recipe).and_then(|built| built.kernels.get(name)) {
            return Ok(kernel.clone());
        }
        let built = match cache.entry(recipe.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let _traced = trace::enter(Kind::Compile, "compile", None);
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
    #[cfg(feature = "opencl")]
    fn each_set_of_values_is_built_once_for_all_streams() -> Result<()> {
        #[crate::kernels(
            source = "kernel void f(global int *out) { *out = A + B; }",
            defaults(A, B)
        )]
        mod source {}

        let device = Device::new()?;
        let built = || Vec::from_iter(device.cache().modules.lock().unwrap().values().cloned());
        source::load_with(&device, [("A", 1), ("B", 2)])?;
        let _again = source::load_with(&device.stream()?, [("B", 2), ("A", 1)])?;
        // The cache, the module and this list.
        assert_eq!(Vec::from_iter(built().iter().map(std::sync::Arc::strong_count)), [3]);
        source::load_with(&device, [("A", 2), ("B", 2)])?;
        assert_eq!(built().len(), 2);
        Ok(())
    }

    #[test]
    fn a_repeated_sort_compiles_nothing_and_reuses_one_spare_copy() -> Result<()> {
        let device = Device::new()?;
        let sort = |factor: u32, len: usize| -> Result<_> {
            let mut keys = DeviceVec::from_elem(&device, 0, len)?;
            algo::tabulate(&mut keys, op!(|i: usize| i as u32 * factor))?;
            algo::sort(&mut keys)?;
            let mut idle = Vec::from_iter(device.scratch().lock().iter().map(|(size, _)| *size));
            idle.sort();
            Ok((device.cache().generated.lock().unwrap().len(), idle))
        };
        let first = sort(0x9e37_79b9, 1 << 22)?;
        assert!((4 << 22..5 << 22).contains(&first.1.iter().sum::<usize>()), "{first:?}");
        assert_eq!(sort(0x85eb_ca6b, 3 << 20)?, first);

        device.release_scratch();
        assert!(device.scratch().lock().is_empty());
        Ok(())
    }
}
