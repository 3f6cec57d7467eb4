//! A rank's part of an array.

use std::array;
use std::collections::BTreeMap;
use std::ops::Range;

use super::cartesian::Cartesian;
use super::halo::Halo;
use super::selection::Selection;
use crate::error::{Result, ensure};
use crate::{Datatype, Region};

/// This rank's part of a row-major array that a grid of ranks shares, with layers of ghost cells
/// around it. The program keeps the elements, ghosts included, in a vector of its own.
#[derive(Clone, Copy, Debug)]
pub struct Block<'comm, const N: usize> {
    pub(in crate::mpi) ranks: Cartesian<'comm, N>,
    /// In the whole array.
    pub(in crate::mpi) place: Region<N>,
    ghosts: usize,
}

/// The part of `len` elements that the one at `index` of `count` ranks has. The first have one more.
pub fn share(len: usize, index: usize, count: usize) -> Range<usize> {
    let start = |index: usize| index * (len / count) + index.min(len % count);
    start(index)..start(index + 1)
}

impl<'comm, const N: usize> Cartesian<'comm, N> {
    /// Shares out an array of this `shape` as evenly as it goes, with so many layers of `ghosts` on
    /// each side of each block. All ranks must make this call alike.
    #[track_caller]
    pub fn block(&self, shape: [usize; N], ghosts: usize) -> Result<Block<'comm, N>> {
        self.comm.call("block").alike::<(), _>("array", (self.shape(), self.periodic(), shape, ghosts), || {
            let padded = |all: usize, &len: &usize| all.checked_mul(len.checked_add(ghosts.checked_mul(2)?)?.max(1));
            let is_small = shape.iter().try_fold(1, padded).is_some_and(|it| isize::try_from(it).is_ok());
            ensure!(is_small, Length, "an array of {shape:?} with {ghosts} layers of ghosts is too large");
            for (axis, (len, ranks)) in shape.into_iter().zip(self.shape()).enumerate() {
                let is_traded = ranks > 1 || self.periodic()[axis];
                let least = if is_traded { ghosts.max(1) } else { 1 };
                ensure!(
                    len / ranks >= least,
                    Length,
                    "axis {axis} has {len} cells for {ranks} ranks, but with {ghosts} layers of ghosts each needs {least}"
                );
            }
            let own = array::from_fn(|axis| share(shape[axis], self.coordinates()[axis], self.shape()[axis]));
            Ok(Block { ranks: *self, place: Region::new(shape).slice(own), ghosts })
        })
    }
}

impl<'comm, const N: usize> Block<'comm, N> {
    /// The coordinates of its first owned cell in the whole array.
    pub fn start(&self) -> [usize; N] {
        self.place.start()
    }

    /// How many cells it owns along each axis.
    pub fn shape(&self) -> [usize; N] {
        self.place.shape()
    }

    /// The shape of the vector that holds it.
    pub fn shape_with_ghosts(&self) -> [usize; N] {
        self.shape().map(|len| len + 2 * self.ghosts)
    }

    /// The length of the vector that holds it.
    pub fn len_with_ghosts(&self) -> usize {
        self.shape_with_ghosts().iter().product()
    }

    /// The cells of that vector that are not ghosts.
    pub fn owned(&self) -> Region<N> {
        Region::new(self.shape_with_ghosts()).interior(self.ghosts)
    }

    /// Sets up the exchange that fills the ghosts, edges and corners included. Those past an edge that
    /// does not wrap are left alone. All ranks must make this call.
    #[track_caller]
    pub fn halo<T: Datatype>(&self) -> Result<Halo<'comm, T>> {
        let (shape, ghosts, all) = (self.shape(), self.ghosts, self.owned().array());
        let mut peers = BTreeMap::<usize, [Selection; 2]>::new();
        let directions = (0..3_isize.pow(N as u32))
            .map(|it| array::from_fn(|axis| it / 3_isize.pow(axis as u32) % 3 - 1));
        // What one rank sends in a direction, the other takes from the opposite one, in the same order.
        for steps in directions.filter(|it| *it != [0; N]) {
            for (side, sign) in [(0, 1), (1, -1)] {
                let Some(rank) = self.ranks.neighbour(steps.map(|it| sign * it)) else { continue };
                // Ghosts lie one layer further out than the cells that are sent.
                let outward = side * ghosts;
                peers.entry(rank).or_default()[side].add_region(all.slice(array::from_fn(
                    |axis| match sign * steps[axis] {
                        0 => ghosts..ghosts + shape[axis],
                        1 => shape[axis] + outward..shape[axis] + outward + ghosts,
                        _ => ghosts - outward..2 * ghosts - outward,
                    },
                )));
            }
        }
        let call = self.ranks.comm.call("halo");
        let array = (self.ranks.shape(), self.ranks.periodic(), self.place.array().shape(), ghosts);
        call.alike::<T, _>("array", array, || Ok(()))?;
        Halo::new(call, peers, all.len()..=all.len())
    }
}
