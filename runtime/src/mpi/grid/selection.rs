//! Some elements of a vector, in an order.

use std::any::Any;

use crate::{Buffer, BufferMut, Datatype, Region, Result};

/// `count` rows of `len` elements, each `stride` after the one before.
#[derive(Clone, Copy, Debug)]
struct Rows {
    start: usize,
    len: usize,
    stride: usize,
    count: usize,
}

#[derive(Debug, Default)]
pub struct Selection {
    rows: Vec<Rows>,
    len: usize,
}

impl Selection {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn add_region<const N: usize>(&mut self, region: Region<N>) {
        let along =
            |shape: [usize; N], back: usize| shape.iter().rev().nth(back).copied().unwrap_or(1);
        let ([len, count, planes], array) =
            ([0, 1, 2].map(|back| along(region.shape(), back)), region.array().shape());
        let (first, stride) = (region.offset(region.start()), along(array, 0));
        let starts = (0..planes).map(|plane| first + plane * stride * along(array, 1));
        self.rows.extend(starts.filter(|_| len > 0).map(|start| Rows {
            start,
            len,
            stride,
            count,
        }));
        self.len += region.len();
    }

    pub fn add_index(&mut self, index: usize) {
        match self.rows.last_mut() {
            Some(Rows { start, len, count: 1, .. }) if *start + *len == index => *len += 1,
            _ => self.rows.push(Rows { start: index, len: 1, stride: 1, count: 1 }),
        }
        self.len += 1;
    }

    /// The start and length of each run of neighbours.
    pub fn runs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.rows
            .iter()
            .flat_map(|it| (0..it.count).map(|row| (it.start + row * it.stride, it.len)))
    }

    pub fn gather<T: Copy>(&self, all: &[T], mut selected: &mut [T]) {
        for &Rows { start, len, stride, count } in &self.rows {
            let (to, from) =
                (selected.split_off_mut(..len * count).unwrap_or_default(), &all[start..]);
            // A call to copy would cost more than one element does.
            match len {
                1 => to.iter_mut().enumerate().for_each(|(row, to)| *to = from[row * stride]),
                _ => to
                    .chunks_exact_mut(len)
                    .enumerate()
                    .for_each(|(row, to)| to.copy_from_slice(&from[row * stride..][..len])),
            }
        }
    }

    pub fn scatter<T: Copy>(&self, mut selected: &[T], all: &mut [T]) {
        for &Rows { start, len, stride, count } in &self.rows {
            let (from, to) =
                (selected.split_off(..len * count).unwrap_or_default(), &mut all[start..]);
            match len {
                1 => from.iter().enumerate().for_each(|(row, from)| to[row * stride] = *from),
                _ => from
                    .chunks_exact(len)
                    .enumerate()
                    .for_each(|(row, from)| to[row * stride..][..len].copy_from_slice(from)),
            }
        }
    }
}

/// What a device keeps from one round to the next.
pub type Kept = Option<Box<dyn Any>>;

/// What a halo can read: a vector or a slice, on the host or on a device.
pub trait Cells: Buffer {
    /// Copies each selection to the slice that `each` lends for its index.
    #[doc(hidden)]
    fn gather(
        &self,
        selections: &[Selection],
        kept: &mut Kept,
        each: Lend<Self::Element>,
    ) -> Result<()>;
}

/// What a halo can write.
pub trait CellsMut: Cells + BufferMut {
    /// Copies to each selection from the slice that `each` lends for its index.
    #[doc(hidden)]
    fn scatter(
        &mut self,
        selections: &[Selection],
        kept: &mut Kept,
        each: Lend<Self::Element>,
    ) -> Result<()>;
}

pub type Lend<'a, T> = &'a mut dyn FnMut(usize, &mut dyn FnMut(&mut [T]));

macro_rules! on_host {
    ($([$($generics:tt)*] $type:ty),*) => {$(
        impl<T: Datatype, $($generics)*> Cells for $type {
            fn gather(&self, selections: &[Selection], _: &mut Kept, each: Lend<T>) -> Result<()> {
                selections.iter().enumerate().for_each(|(at, it)| each(at, &mut |to| it.gather(self, to)));
                Ok(())
            }
        }

        impl<T: Datatype, $($generics)*> CellsMut for $type {
            fn scatter(&mut self, selections: &[Selection], _: &mut Kept, each: Lend<T>) -> Result<()> {
                selections.iter().enumerate().for_each(|(at, it)| each(at, &mut |from| it.scatter(from, self)));
                Ok(())
            }
        }
    )*};
}

on_host!([] [T], [] Vec<T>, [] Box<[T]>, [const N: usize] [T; N]);
