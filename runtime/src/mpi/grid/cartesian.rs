//! Ranks in a grid.

use std::array;

use crate::Region;
use crate::error::{Result, ensure};
use crate::mpi::Comm;
use crate::mpi::call::Call;

/// The ranks of a communicator as a grid of `N` dimensions, from one to three, in row-major order.
#[derive(Clone, Copy, Debug)]
pub struct Cartesian<'comm, const N: usize> {
    pub(in crate::mpi) comm: &'comm Comm,
    shape: [usize; N],
    periodic: [bool; N],
}

impl Comm {
    /// Arranges the ranks in a grid that is as square as their number allows, with the most along the
    /// first axis. Each axis wraps around if it is `periodic`. All ranks must make this call alike.
    #[track_caller]
    pub fn cartesian<const N: usize>(&self, periodic: [bool; N]) -> Result<Cartesian<'_, N>> {
        let shape = balanced(self.size(), N);
        Cartesian::new(self.call("cartesian"), array::from_fn(|axis| shape[axis]), periodic)
    }

    /// Like [`cartesian`](Self::cartesian), with so many ranks along each axis.
    #[track_caller]
    pub fn cartesian_with<const N: usize>(
        &self,
        shape: [usize; N],
        periodic: [bool; N],
    ) -> Result<Cartesian<'_, N>> {
        Cartesian::new(self.call("cartesian_with"), shape, periodic)
    }
}

impl<'comm, const N: usize> Cartesian<'comm, N> {
    fn new(call: Call<'comm>, shape: [usize; N], periodic: [bool; N]) -> Result<Self> {
        const { assert!(matches!(N, 1..=3), "a grid has one to three dimensions") };
        let (size, product) =
            (call.comm.size(), shape.iter().fold(1, |all: usize, &it| all.saturating_mul(it)));
        call.alike::<(), _>("grid", (shape, periodic), || {
            ensure!(
                product == size,
                InvalidInput,
                "a grid of {shape:?} has {product} ranks, but there are {size}"
            );
            Ok(Self { comm: call.comm, shape, periodic })
        })
    }

    /// How many ranks lie along each axis.
    pub fn shape(&self) -> [usize; N] {
        self.shape
    }

    /// Whether each axis wraps around.
    pub fn periodic(&self) -> [bool; N] {
        self.periodic
    }

    /// This rank's place.
    pub fn coordinates(&self) -> [usize; N] {
        let behind = |axis: usize| self.shape[axis + 1..].iter().product::<usize>();
        array::from_fn(|axis| self.comm.rank() / behind(axis) % self.shape[axis])
    }

    /// The rank that lies so many steps away along each axis, unless that is past an edge.
    pub fn neighbour(&self, steps: [isize; N]) -> Option<usize> {
        let mut place = self.coordinates();
        for axis in 0..N {
            let (at, len) = (place[axis] as i128 + steps[axis] as i128, self.shape[axis] as i128);
            place[axis] = (self.periodic[axis] || (0..len).contains(&at))
                .then(|| at.rem_euclid(len))? as usize;
        }
        Some(Region::new(self.shape).offset(place))
    }
}

/// The falling factors of `size` whose largest are least.
fn balanced(size: usize, count: usize) -> Vec<usize> {
    if count <= 1 {
        return vec![size];
    }
    let firsts = (1..=size).filter(|&it| size.is_multiple_of(it));
    let mut shapes = firsts.map(|first| [vec![first], balanced(size / first, count - 1)].concat());
    shapes.find(|shape| shape[0] >= shape[1]).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    #[test]
    fn grids_are_as_square_as_can_be() {
        let shapes = [(1, 3), (7, 2), (8, 3), (12, 2), (12, 3), (72, 2), (10_000, 3)]
            .map(|(size, count)| super::balanced(size, count));
        assert_eq!(
            format!("{shapes:?}"),
            "[[1, 1, 1], [7, 1], [2, 2, 2], [4, 3], [3, 2, 2], [9, 8], [25, 20, 20]]"
        );
    }
}
