//! MPI derived datatypes for [`Datatype`]s: made once each, and freed when MPI ends.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use super::sys::datatype::{self, OwnedType, RawType};
use super::sys::{Region, environment};
use crate::Result;
use crate::datatype::runs::{Item, Run, runs};
use crate::datatype::{Datatype, Layout, Shape, pack};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key {
    Type(TypeId),
    Bytes(usize),
    LandingSlot,
}

/// Not part of the session, since the `mpi` crate may ask for a type on any thread.
static CACHE: Mutex<BTreeMap<Key, OwnedType>> = Mutex::new(BTreeMap::new());

pub(super) fn cached(key: Key, make: impl FnOnce() -> Result<OwnedType>) -> Result<RawType> {
    let lock = || CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    let mut cache = lock();
    if let Some(known) = cache.get(&key) {
        return Ok(known.raw());
    }
    if cache.is_empty() {
        environment::at_finalize(|| CACHE.lock().unwrap_or_else(PoisonError::into_inner).clear())?;
    }
    let made = make()?;
    Ok(cache.entry(key).or_insert(made).raw())
}

/// The datatype of `T`: its scalars in declaration order, with an extent of `size_of::<T>()`.
pub(super) fn of<T: Datatype>() -> Result<RawType> {
    match T::LAYOUT.shape {
        Shape::Scalar(scalar) if scalar.size() <= 8 => Ok(datatype::scalar(scalar)),
        _ => cached(Key::Type(TypeId::of::<T>()), || build(T::LAYOUT)),
    }
}

/// `len` bytes, as one item that MPI will not split.
pub(super) fn bytes(len: usize) -> Result<RawType> {
    cached(Key::Bytes(len), || OwnedType::element(&[(0, len, datatype::byte())], len))
}

fn build(layout: &Layout) -> Result<OwnedType> {
    let (mut blocks, mut nested) = (Vec::new(), Vec::new());
    for Run { offset, count, item } in runs(layout) {
        let raw = match item {
            Item::Scalar(scalar) => datatype::scalar(scalar),
            Item::Nested(element) => nested.push_mut(build(element)?).raw(),
        };
        blocks.push((offset as isize, count, raw));
    }
    OwnedType::element(&blocks, layout.size)
}

/// Whether the library's packed format, which the standard leaves open, is that of our packer.
pub(super) fn packs_alike() -> Result<bool> {
    type Sample = (u8, f64, [i16; 3], u32);
    let samples: [Sample; 2] = [(1, -2.5, [3, -4, 5], 6), (7, 8.25, [9, 10, -11], 0x0c0d_0e0f)];
    let mut ours = [0; 2 * Sample::LAYOUT.packed_size];
    pack::pack(&samples, &mut ours);
    let region = Region::new(samples.as_ptr().cast(), 2, of::<Sample>()?);
    // SAFETY: the region is `samples`.
    Ok(unsafe { datatype::pack(region, 1024)? } == ours)
}
