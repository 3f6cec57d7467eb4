//! Reading and writing a [`Region`] of an array.

use hetero_macros::located;

use super::engine::intrinsics::last;
use super::input::lazy::Lazy;
use super::input::{At, Domain, Input, Sequence};
use super::output::{Open, Output, Sink};
use super::ratio::Ratio;
use crate::datatype::Sealed;
use crate::error::ensure;
use crate::ops::Function;
use crate::{Datatype, Region, Result, op};

/// Sets each element of the region to what `op` makes of its coordinates in the array.
///
/// ```
/// # use hetero::{Region, algo, op};
/// let mut grid = [0; 6];
/// let right = Region::new([2, 3]).slice([0..2, 1..3]);
/// algo::tabulate_in(&mut grid, right, op!(|[y, x]: [usize; 2]| 10 * y + x))?;
/// assert_eq!(grid, [0, 1, 2, 0, 11, 12]);
/// # Ok::<(), hetero::Error>(())
/// ```
#[located]
pub fn tabulate_in<P, T: Datatype, const N: usize>(
    output: &mut (impl Output<P, Item = T> + ?Sized),
    region: Region<N>,
    op: impl Function<([usize; N],), Output = T>,
) -> Result<()> {
    let output = output.sink()?;
    inside(output.domain(), region)?.map_rows(width(region), locate(region), op, output)
}

/// Sets each element of the region to `value`.
#[located]
pub fn fill_in<P, T: Datatype, const N: usize>(
    output: &mut (impl Output<P, Item = T> + ?Sized),
    region: Region<N>,
    value: T,
) -> Result<()> {
    tabulate_in(output, region, op!(|_: [usize; N]| value))
}

/// Replaces each element of the region with what `op` makes of it and its coordinates.
#[located]
pub fn for_each_in<P, T: Datatype, const N: usize>(
    data: &mut (impl Output<P, Item = T> + ?Sized),
    region: Region<N>,
    op: impl Function<(T, [usize; N]), Output = T>,
) -> Result<()> {
    let (data, locate) = (data.sink()?, locate(region));
    let locate = op!(|row: usize, column: usize| {
        let place = locate.call(row, column);
        (place.0, place)
    });
    let load = op!(|(i, coordinates): (usize, [usize; N])| op.call(data.call(i), coordinates));
    inside(data.domain(), region)?.map_rows(width(region), locate, load, data)
}

/// Writes the input to the region, row by row.
#[located]
pub fn copy_in<P, T: Datatype, const N: usize>(
    input: impl Input<P, Item = T>,
    output: &mut (impl Output<P, Item = T> + ?Sized),
    region: Region<N>,
) -> Result<()> {
    let (Sequence { domain, at }, output) = (input.open()?, output.sink()?);
    let (width, locate) = (width(region), locate(region));
    let locate =
        op!(|row: usize, column: usize| (locate.call(row, column).0, row * width + column));
    domain
        .matching(&inside(output.domain(), region)?, "the region")?
        .map_rows(width, locate, at, output)
}

/// The elements of an array that lie in the region, row by row.
pub fn within<P, I: Input<P>, const N: usize>(
    region: Region<N>,
    array: I,
) -> impl Input<P, Item = I::Item, Arguments = I::Arguments> {
    Lazy::new(move || {
        let (Sequence { domain, at }, place) = (array.open()?, places(region));
        Ok((inside(domain, region)?, op!(|i: usize| at.call(place.call(i).0))))
    })
}

impl<const N: usize> Sealed for Region<N> {}

impl<P, const N: usize> Input<P> for Region<N> {
    type Item = [usize; N];
    type Arguments = ([usize; N],);

    fn open(self) -> Result<Sequence<impl At<[usize; N]>>> {
        let place = places(self);
        Ok(Sequence {
            domain: Domain { len: self.len(), device: None },
            at: op!(|i: usize| place.call(i).1),
        })
    }
}

/// The domain of the region, given that of its array.
fn inside<const N: usize>(array: Domain, region: Region<N>) -> Result<Domain> {
    let (whole, len) = (region.array(), array.len);
    ensure!(
        whole.len() == len,
        Length,
        "the region lies in an array of {:?}, which has {} elements, but the vector has {len}",
        whole.shape(),
        whole.len()
    );
    Ok(array.with_len(region.len()))
}

fn width<const N: usize>(region: Region<N>) -> usize {
    region.shape()[N - 1]
}

fn dividing(by: usize, most: usize) -> Ratio {
    Ratio::new(1, by.max(1) as u128, most as u64)
}

/// The index in the array and the coordinates, for a row and a column of the region.
fn locate<const N: usize>(
    region: Region<N>,
) -> impl Function<(usize, usize), Output = (usize, [usize; N])> {
    let in_three = |values: [usize; N], missing| -> [usize; 3] {
        std::array::from_fn(|axis| (axis + N).checked_sub(3).map_or(missing, |it| values[it]))
    };
    let ([_, rows, columns], [front, top, left]) =
        (in_three(region.array().shape(), 1), in_three(region.start(), 0));
    let ([depth, height, _], last) = (in_three(region.shape(), 1), last::<N>());
    let planes = dividing(height, depth * height);
    op!(|row: usize, column: usize| {
        let plane = if N == 3 { planes.of(row) } else { 0 };
        let (z, y, x) = (front + plane, top + row - plane * height, left + column);
        ((z * rows + y) * columns + x, last.call(z, y, x))
    })
}

/// The same for an index of the region.
fn places<const N: usize>(region: Region<N>) -> impl At<(usize, [usize; N])> {
    let (width, locate) = (width(region), locate(region));
    let rows = dividing(width, region.len());
    op!(|i: usize| {
        let row = if N > 1 { rows.of(i) } else { 0 };
        locate.call(row, i - row * width)
    })
}
