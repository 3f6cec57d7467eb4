//! Moving elements.

use super::engine::intrinsics::checked_index;
use super::input::cells::{Cells, Stored};
use super::input::storage::{Output, Target};
use super::input::{CrateOnly, Input, Sequence};
use crate::device::Scratch;
use crate::ops::{Function, Integer};
use crate::{Datatype, Result, op};

/// Copies the input to the output. Each may be on the host or on a device.
pub fn copy<From, To, T: Datatype>(
    input: impl Input<From, Item = T>,
    output: &mut (impl Output<To, Item = T> + ?Sized),
) -> Result<()> {
    let (Sequence { domain, at }, target) = (input.clone().open()?, output.target());
    domain.check_len(target.len(), "the output")?;
    match (input.stored(CrateOnly), &domain.device, target) {
        (Some(Stored { device: Some(from), .. }), _, Target::Host(to)) => from.download_into(to),
        (Some(Stored { host, device: None }), _, Target::Device(mut to)) => to.upload(host),
        (None, Some(device), Target::Host(to)) => {
            let computed = Scratch::new(device, domain.len)?;
            domain.map(at, Cells::on_device(computed.view()))?;
            computed.view().download_into(to)
        }
        (None, None, Target::Device(mut to)) => {
            let computed: Result<Vec<_>, _> = (0..domain.len).map(|i| at.evaluate((i,))).collect();
            to.upload(&computed?)
        }
        (_, _, target) => {
            let cells = target.cells();
            domain.beside(&cells.domain())?.map(at, cells)
        }
    }
}

/// Writes each element to the output at its index, which is an error if it is out of range.
///
/// The output may have any length. If an index repeats, what a device leaves there is unspecified.
pub fn scatter<P, T: Datatype>(
    input: impl Input<P, Item = T>,
    indices: impl Input<P, Item: Integer>,
    output: &mut (impl Output<P, Item = T> + ?Sized),
) -> Result<()> {
    let (Sequence { domain, at }, output) = ((input, indices).open()?, output.target().cells());
    let (len, checked) = (output.len(), checked_index());
    let store =
        op!(|_: usize, (value, index): (T, _)| output.call(checked.call(index, len), value));
    domain.beside(&output.domain())?.map(at, store)
}

/// Reverses the order of the elements.
pub fn reverse<P, T: Datatype>(data: &mut (impl Output<P, Item = T> + ?Sized)) -> Result<()> {
    let front = data.target().cells();
    let half = front.len() / 2;
    // The compiler uses vectors only if each half has a pointer of its own.
    let back = front.skip(front.len() - half);
    let exchange = op!(|i: usize, mirrored: usize| {
        let first = front.call(i);
        front.call(i, back.call(mirrored));
        back.call(mirrored, first);
    });
    front.domain().with_len(half).map(op!(|i: usize| half - 1 - i), exchange)
}

/// Exchanges the elements of two outputs.
pub fn swap<P, T: Datatype>(
    left: &mut (impl Output<P, Item = T> + ?Sized),
    right: &mut (impl Output<P, Item = T> + ?Sized),
) -> Result<()> {
    let (left, right) = (left.target().cells(), right.target().cells());
    let store = op!(|i: usize, pair: (T, T)| {
        left.call(i, pair.1);
        right.call(i, pair.0);
    });
    let domain = left.domain().matching(&right.domain(), "the other")?;
    domain.map(op!(|i: usize| (left.call(i), right.call(i))), store)
}
