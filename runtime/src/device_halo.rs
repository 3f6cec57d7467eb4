//! Halos and requests of device vectors. A kernel packs the cells, so only those cross to the host.

use crate::mpi::Payload;
use crate::mpi::grid::selection::{Cells, CellsMut, Kept, Lend, Selection};
use crate::{
    Buffer, BufferMut, Datatype, Device, DeviceSlice, DeviceSliceMut, DeviceVec, Global, Result,
    algo,
};

/// The indices of all selections, and room for their elements.
struct Packing<T> {
    indices: DeviceVec<usize>,
    packed: DeviceVec<T>,
}

impl<T: Datatype> Packing<T> {
    fn on<'a>(
        device: &Device,
        selections: &[Selection],
        kept: &'a mut Kept,
    ) -> Result<&'a mut Self> {
        let is_here = |it: &Self| device.check_owns(it.indices.device()).is_ok();
        if !kept.as_ref().and_then(|it| it.downcast_ref()).is_some_and(is_here) {
            let runs = selections.iter().flat_map(Selection::runs);
            let indices =
                DeviceVec::from_iter(device, runs.flat_map(|(start, len)| start..start + len))?;
            let packed =
                DeviceVec::from_elem(device, crate::datatype::blank::<T>(), indices.len())?;
            *kept = Some(Box::new(Self { indices, packed }));
        }
        Ok(kept.as_mut().and_then(|it| it.downcast_mut()).expect("it has just been made"))
    }
}

macro_rules! cells {
    (read: $($shared:ty),*; write: $($exclusive:ty),*) => {
        $(impl<T: Datatype> Cells for $shared {
            fn gather(&self, selections: &[Selection], kept: &mut Kept, each: Lend<T>) -> Result<()> {
                let Packing { indices, packed } = Packing::<T>::on(self.device(), selections, kept)?;
                algo::copy(algo::gather(&*indices, self.view()), packed)?;
                packed.with_slice(|mut rest| {
                    for (at, selection) in selections.iter().enumerate() {
                        let from = rest.split_off(..selection.len()).unwrap_or_default();
                        each(at, &mut |to| to.copy_from_slice(from));
                    }
                    Ok(())
                })
            }
        })*

        $(impl<T: Datatype> CellsMut for $exclusive {
            fn scatter(&mut self, selections: &[Selection], kept: &mut Kept, each: Lend<T>) -> Result<()> {
                let Packing { indices, packed } = Packing::<T>::on(self.device(), selections, kept)?;
                let fill = |mut rest: &mut [std::mem::MaybeUninit<T>]| {
                    for (at, selection) in selections.iter().enumerate() {
                        let to = rest.split_off_mut(..selection.len()).unwrap_or_default();
                        each(at, &mut |from| _ = to.write_copy_of_slice(from));
                    }
                    Ok(())
                };
                // SAFETY: the selections cover the vector, and a halo lends a slice for each.
                unsafe { packed.overwrite(indices.len(), fill)? };
                algo::scatter(&*packed, &*indices, self)
            }
        })*
    };
}

cells! {
    read: DeviceVec<T>, DeviceSlice<'_, T>, DeviceSliceMut<'_, T>;
    write: DeviceVec<T>, DeviceSliceMut<'_, T>
}

impl<T: Datatype> Payload<T> for DeviceSlice<'_, T> {
    fn into_vec(self) -> Result<Vec<T>> {
        self.to_vec()
    }
}
