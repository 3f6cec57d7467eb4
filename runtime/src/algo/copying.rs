//! Moving elements.

use std::cell::Cell;

use hetero_macros::located;

use super::engine::intrinsics::checked_index;
use super::input::cells::{Cells, Stored};
use super::input::{CrateOnly, Input, Sequence};
use super::output::{Open, Output, Sink, Target};
use crate::device::Scratch;
use crate::ops::Integer;
use crate::{Buffer, Datatype, Result, op};

/// Copies the input to the output. Each may be on the host or on any device.
#[located]
pub fn copy<From, To, T: Datatype>(
    input: impl Input<From, Item = T>,
    output: &mut (impl Output<To, Item = T> + ?Sized),
) -> Result<()> {
    let Sequence { domain, at } = input.clone().open()?;
    domain.check_len(output.sink()?.len(), "the output")?;
    match (input.stored(CrateOnly), output.target()) {
        (Some(Stored { device: Some(from), .. }), Some(Target::Host(to))) => {
            return from.download_into(to);
        }
        (Some(Stored { host, device: None }), Some(Target::Device(mut to))) => {
            return to.upload(host);
        }
        (Some(Stored { device: Some(from), .. }), Some(Target::Device(mut to)))
            if from.device.id() != to.device().id() =>
        {
            return from.with_slice(|values| to.upload(values));
        }
        _ => {}
    }
    let output = output.sink()?;
    match (&domain.device, output.place().1) {
        (Some(device), None) => {
            let computed = Scratch::new(device, domain.len)?;
            domain.map(at, Cells::on_device(computed.view()))?;
            output.domain().map(Cells::on_host(&mut computed.view().to_vec()?), output)
        }
        (None, Some(device)) => domain.with_copy(at, |computed| {
            let mut uploaded = Scratch::new(device, domain.len)?;
            uploaded.view_mut().upload(&Vec::from_iter(computed.host.iter().map(Cell::get)))?;
            output.domain().map(Cells::on_device(uploaded.view()), output)
        }),
        (Some(from), Some(to)) if from.id() != to.id() => {
            let computed = Scratch::new(from, domain.len)?;
            domain.map(at, Cells::on_device(computed.view()))?;
            let mut arrived = Scratch::new(to, domain.len)?;
            computed.view().with_slice(|values| arrived.view_mut().upload(values))?;
            output.domain().map(Cells::on_device(arrived.view()), output)
        }
        _ => domain.beside(&output.domain())?.overwrite(at, output),
    }
}

/// Writes each element to the output at its index, which is an error if it is out of range.
///
/// The output may have any length. If an index repeats, the host keeps the last of its elements, and
/// what a device leaves there is unspecified.
#[located]
pub fn scatter<P, T: Datatype>(
    input: impl Input<P, Item = T>,
    indices: impl Input<P, Item: Integer>,
    output: &mut (impl Output<P, Item = T> + ?Sized),
) -> Result<()> {
    let (Sequence { domain, at }, output) = ((input, indices).open()?, output.sink()?);
    let (len, checked) = (output.len(), checked_index());
    let load = op!(|i: usize| {
        let (value, index) = at.call(i);
        (checked.call(index, len), value)
    });
    let store = op!(|_: usize, (index, value): (usize, T)| output.call(index, value));
    domain.beside(&output.domain())?.scatter(load, store)
}

/// Like [`scatter`], for the elements whose flag is true. The others may have any index.
#[located]
pub fn scatter_if<P, T: Datatype>(
    input: impl Input<P, Item = T>,
    indices: impl Input<P, Item: Integer>,
    flags: impl Input<P, Item = bool>,
    output: &mut (impl Output<P, Item = T> + ?Sized),
) -> Result<()> {
    let (Sequence { domain, at }, output) = ((input, indices, flags).open()?, output.sink()?);
    let (len, checked) = (output.len(), checked_index());
    let load = op!(|i: usize| {
        let (value, index, flag) = at.call(i);
        (if flag { checked.call(index, len) } else { len }, value)
    });
    let store = op!(|_: usize, (index, value): (usize, T)| if index < len {
        output.call(index, value);
    });
    domain.beside(&output.domain())?.scatter(load, store)
}

/// Reverses the order of the elements.
#[located]
pub fn reverse<P, T: Datatype>(data: &mut (impl Output<P, Item = T> + ?Sized)) -> Result<()> {
    data.sink()?.in_memory(reverse_cells)
}

fn reverse_cells<T: Datatype>(front: Cells<T>) -> Result<()> {
    let half = front.len() / 2;
    // The compiler uses vectors only if each half has a pointer of its own.
    let back = front.part(front.len() - half..front.len());
    let exchange = op!(|i: usize, mirrored: usize| {
        let first = front.call(i);
        front.call(i, back.call(mirrored));
        back.call(mirrored, first);
    });
    front.domain().with_len(half).map(op!(|i: usize| half - 1 - i), exchange)
}

/// Exchanges the elements of two outputs.
#[located]
pub fn swap<P, T: Datatype>(
    left: &mut (impl Output<P, Item = T> + ?Sized),
    right: &mut (impl Output<P, Item = T> + ?Sized),
) -> Result<()> {
    let (left, right) = (left.sink()?, right.sink()?);
    let store = op!(|i: usize, pair: (T, T)| {
        left.call(i, pair.1);
        right.call(i, pair.0);
    });
    let domain = left.domain().matching(&right.domain(), "the other")?;
    domain.map(op!(|i: usize| (left.call(i), right.call(i))), store)
}
