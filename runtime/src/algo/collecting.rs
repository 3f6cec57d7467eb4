//! Vectors whose length an algorithm decides.

use hetero_macros::located;

use super::compacting::{compact, remove_if, unique};
use super::engine::intrinsics::numbered;
use super::input::cells::Cells;
use super::input::lazy::map;
use super::input::{At, Domain, Host, Input, Sequence};
use super::output::{Output, Sink};
use super::searching::find;
use crate::error::error;
use crate::ops::{Comparable, Function};
use crate::{Datatype, Device, DeviceVec, Global, Result, op};

/// A vector that can take any length: a `Vec` on the [`Host`], or a [`DeviceVec`] on a [`Device`].
pub trait Growing<Place>: Output<Place> {
    /// Leaves it with the elements that `write` counts, of `len` that it may set.
    #[doc(hidden)]
    fn refill(
        &mut self,
        refill: Refill<impl At<Self::Item>, impl FnOnce(Cells<Self::Item>) -> Result<usize>>,
    ) -> Result<()>;

    #[doc(hidden)]
    fn owner(&self) -> Option<Device>;
}

/// Only this crate can make one.
#[derive(Debug)]
pub struct Refill<Like, Write> {
    len: usize,
    /// The host needs a value to start with.
    like: Like,
    write: Write,
}

impl<T: Datatype> Growing<Host> for Vec<T> {
    fn refill(
        &mut self,
        Refill { len, like, write }: Refill<impl At<T>, impl FnOnce(Cells<T>) -> Result<usize>>,
    ) -> Result<()> {
        let fill = || {
            self.truncate(len);
            if len > self.len() {
                self.try_reserve(len - self.len())
                    .map_err(|it| error!(Length, "{len} elements: {it}"))?;
                self.resize(len, numbered(like).evaluate((0,))?);
            }
            write(Cells::on_host(self))
        };
        let count = { fill }();
        self.truncate(*count.as_ref().unwrap_or(&0));
        count.map(drop)
    }

    fn owner(&self) -> Option<Device> {
        None
    }
}

impl<T: Datatype> Growing<Device> for DeviceVec<T> {
    fn refill(
        &mut self,
        Refill { len, write, .. }: Refill<impl At<T>, impl FnOnce(Cells<T>) -> Result<usize>>,
    ) -> Result<()> {
        let mut count = 0;
        self.clear();
        self.append_with(len, |room| write(Cells::on_device(room.view())).map(|it| count = it))?;
        self.truncate(count);
        Ok(())
    }

    fn owner(&self) -> Option<Device> {
        Some(self.device().clone())
    }
}

/// Makes the vector hold the elements of the input, and no others. If an op fails, its old ones are gone.
///
/// ```
/// # use hetero::{Device, DeviceVec, algo, op};
/// let mut squares = DeviceVec::new(&Device::new()?);
/// algo::collect(algo::map(1..=3, op!(|it: i32| it * it)), &mut squares)?;
/// assert_eq!(squares.to_vec()?, [1, 4, 9]);
/// # Ok::<(), hetero::Error>(())
/// ```
#[located]
pub fn collect<P, T: Datatype>(
    input: impl Input<P, Item = T>,
    vector: &mut impl Growing<P, Item = T>,
) -> Result<()> {
    let Sequence { domain, at } = input.open()?;
    let domain = domain.beside(&Domain { len: 0, device: vector.owner() })?;
    let write = |room: Cells<T>| domain.map(at, room).map(|()| room.len());
    vector.refill(Refill { len: domain.len, like: at, write })
}

/// Like [`collect`], for the elements for which `test` holds. It counts them first.
#[located]
pub fn collect_if<P, I: Input<P>>(
    input: I,
    vector: &mut impl Growing<P, Item = I::Item>,
    test: impl Function<I::Arguments, Output = bool>,
) -> Result<()> {
    let (Sequence { domain, at }, keep) = (input.clone().open()?, map(input, test).open()?.at);
    let domain = domain.beside(&Domain { len: 0, device: vector.owner() })?;
    let write = |room: Cells<I::Item>| compact(&domain, at, keep, room);
    vector.refill(Refill { len: domain.count(keep)?, like: at, write })
}

impl<T: Datatype> DeviceVec<T> {
    /// Keeps only the elements for which `test` holds, in their order.
    #[located]
    pub fn retain(&mut self, test: impl Function<(T,), Output = bool>) -> Result<()> {
        remove_if(self, op!(|element: T| !test.call(element))).map(|len| self.truncate(len))
    }

    /// Keeps only the first of each run of equal elements.
    #[located]
    pub fn dedup(&mut self) -> Result<()>
    where
        T: Comparable,
    {
        unique(self).map(|len| self.truncate(len))
    }

    /// Whether an element equals `value`.
    #[located]
    pub fn contains(&self, value: T) -> Result<bool>
    where
        T: Comparable,
    {
        Ok(find(self, value)?.is_some())
    }
}
