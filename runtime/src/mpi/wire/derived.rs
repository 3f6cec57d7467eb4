//! MPI derived datatypes for [`Datatype`]s: made once each, and freed when MPI ends.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use crate::Result;
use crate::datatype::runs::{Item, Run, runs};
use crate::datatype::{Datatype, Layout, Shape};
use crate::mpi::sys::datatype::{self, OwnedType, RawType};
use crate::mpi::sys::environment;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Type(TypeId),
    Bytes(usize),
}

/// Not part of the session, since the `mpi` crate may ask for a type on any thread.
static CACHE: Mutex<BTreeMap<Key, OwnedType>> = Mutex::new(BTreeMap::new());

fn cached(key: Key, make: impl FnOnce() -> Result<OwnedType>) -> Result<RawType> {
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
pub fn of<T: Datatype>() -> Result<RawType> {
    match T::LAYOUT.shape {
        Shape::Scalar(scalar) if scalar.size() <= 8 => Ok(datatype::scalar(scalar)),
        _ => cached(Key::Type(TypeId::of::<T>()), || build(T::LAYOUT)),
    }
}

/// `len` bytes, as one item that MPI will not split.
pub fn bytes(len: usize) -> Result<RawType> {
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
