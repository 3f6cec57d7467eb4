//! Arrays that ranks share, as NumPy's `.npy` files.

mod dtype;
mod header;
mod literal;
mod transfer;

use std::path::Path;

use super::collective::{Pattern, gather};
use super::grid::block::share;
use super::{Block, Comm};
use crate::datatype::blank;
use crate::error::{Result, ensure, error};
use crate::{Buffer, BufferMut, Datatype, Region};
use transfer::Part;

impl<const N: usize> Block<'_, N> {
    /// Writes the whole array to one `.npy` file, without the ghosts. All ranks must make this call.
    ///
    /// If it fails, or the job is killed, a file that was there stays as it was.
    #[track_caller]
    pub fn save<B: Buffer + ?Sized>(&self, path: impl AsRef<Path>, vector: &B) -> Result<()> {
        let call = self.ranks.comm.call("save");
        self.agree::<B::Element>(call, path.as_ref(), vector.element_count())?;
        transfer::save(
            call,
            path.as_ref(),
            Part { in_file: self.place, in_memory: self.owned() },
            vector,
        )
    }

    /// Reads this block of a file of the array's shape, however many ranks saved it, and leaves the
    /// ghosts alone. All ranks must make this call.
    #[track_caller]
    pub fn load_into<B: BufferMut + ?Sized>(
        &self,
        path: impl AsRef<Path>,
        vector: &mut B,
    ) -> Result<()> {
        let (call, path, shape) =
            (self.ranks.comm.call("load_into"), path.as_ref(), self.place.array().shape());
        self.agree::<B::Element>(call, path, vector.element_count())?;
        let found = transfer::inspect::<B::Element>(call, path, |found| {
            ensure!(
                found == shape,
                Length,
                "it has the shape {found:?}, but the array has {shape:?}"
            );
            Ok(())
        })?;
        transfer::load(
            call,
            path,
            &found,
            Part { in_file: self.place, in_memory: self.owned() },
            vector,
        )
    }

    fn agree<T: Datatype>(&self, call: super::call::Call, path: &Path, len: usize) -> Result<()> {
        let wanted = self.len_with_ghosts();
        call.alike::<T, _>(
            "path and array",
            (path, self.ranks.shape(), self.place.array().shape()),
            || {
                ensure!(
                    len == wanted,
                    Length,
                    "the vector has {len} elements, but the block has {wanted} with its ghosts"
                );
                Ok(())
            },
        )
    }
}

impl Comm {
    /// Writes the `part`s of all ranks, joined in rank order, to one `.npy` file, as [`Block::save`] does.
    #[track_caller]
    pub fn save<B: Buffer + ?Sized>(&self, path: impl AsRef<Path>, part: &B) -> Result<()> {
        let (call, path, len) = (self.call("save"), path.as_ref(), part.element_count());
        call.alike::<B::Element, _>("path", path, || Ok(()))?;
        let lens = call
            .collective::<B::Element, _>(None, |call| gather(call, Pattern::AllGather, &[len]))?;
        let start = lens[..self.rank()].iter().sum();
        #[expect(clippy::single_range_in_vec_init, reason = "there is one axis")]
        let in_file = Region::new([lens.iter().sum()]).slice([start..start + len]);
        transfer::save(call, path, Part { in_file, in_memory: Region::new([len]) }, part)
    }

    /// Gives each rank an even share of a `.npy` file of one dimension, in rank order.
    #[track_caller]
    pub fn load<T: Datatype>(&self, path: impl AsRef<Path>) -> Result<Vec<T>> {
        let (call, path) = (self.call("load"), path.as_ref());
        call.alike::<T, _>("path", path, || Ok(()))?;
        let found = transfer::inspect::<T>(call, path, |found| {
            ensure!(
                found.len() == 1,
                Length,
                "it has the shape {found:?}, but a vector has one dimension"
            );
            Ok(())
        })?;
        let (own, mut part) = (share(found.shape[0], self.rank(), self.size()), Vec::new());
        call.together::<T, _>(|| {
            part.try_reserve_exact(own.len())
                .map_err(|_| error!(System, "no memory for {} elements", own.len()))
        })?;
        part.resize(own.len(), blank());
        let (in_memory, in_file) =
            (Region::new([own.len()]), Region::new([found.shape[0]]).slice([own]));
        transfer::load(call, path, &found, Part { in_file, in_memory }, &mut part).map(|()| part)
    }
}
