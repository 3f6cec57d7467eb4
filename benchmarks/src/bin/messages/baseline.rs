//! The loops of `baseline.c`.

use std::ffi::{c_int, c_void};

use crate::elements::Element;

/// The datatype that C uses.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum Kind {
    Labelled,
    Doubles,
    Bytes,
}

unsafe extern "C" {
    pub fn baseline_begin();
    pub fn baseline_end();
    fn baseline_send(data: *mut c_void, count: c_int, kind: Kind, trips: c_int) -> f64;
    fn baseline_persistent(
        a: *mut c_void,
        b: *mut c_void,
        n: c_int,
        kind: Kind,
        trips: c_int,
    ) -> f64;
    fn baseline_all_to_all(
        a: *mut c_void,
        b: *mut c_void,
        n: c_int,
        kind: Kind,
        trips: c_int,
    ) -> f64;
    fn baseline_all_reduce(
        data: *mut f64,
        count: c_int,
        is_max: c_int,
        checks: c_int,
        trips: c_int,
    ) -> f64;
}

/// C's view of `len` elements: by their datatype, or as raw bytes, padding and all.
fn view<T: Element>(len: usize, raw: bool) -> (c_int, Kind) {
    if raw { ((len * size_of::<T>()) as c_int, Kind::Bytes) } else { (len as c_int, T::KIND) }
}

pub fn send<T: Element>(data: &mut [T], raw: bool, trips: usize) -> f64 {
    let (count, kind) = view::<T>(data.len(), raw);
    // SAFETY: `data` has `count` items of `kind`, on both ranks.
    unsafe { baseline_send(data.as_mut_ptr().cast(), count, kind, trips as c_int) }
}

pub fn persistent<T: Element>([outbox, inbox]: &mut [Vec<T>; 2], raw: bool, trips: usize) -> f64 {
    let (count, kind) = view::<T>(outbox.len().min(inbox.len()), raw);
    let (outbox, inbox) = (outbox.as_mut_ptr().cast(), inbox.as_mut_ptr().cast());
    // SAFETY: each buffer has `count` items of `kind`, on both ranks.
    unsafe { baseline_persistent(outbox, inbox, count, kind, trips as c_int) }
}

pub fn all_to_all<T: Element>([first, second]: &mut [Vec<T>; 2], raw: bool, trips: usize) -> f64 {
    let (count, kind) = view::<T>(first.len().min(second.len()) / 2, raw);
    let (first, second) = (first.as_mut_ptr().cast(), second.as_mut_ptr().cast());
    // SAFETY: each buffer has `count` items of `kind` for each of the two ranks.
    unsafe { baseline_all_to_all(first, second, count, kind, trips as c_int) }
}

pub fn all_reduce(data: &mut [f64], is_max: bool, checks: bool, trips: usize) -> f64 {
    let count = data.len() as c_int;
    // SAFETY: `data` has `count` doubles, on both ranks.
    unsafe {
        baseline_all_reduce(data.as_mut_ptr(), count, is_max.into(), checks.into(), trips as c_int)
    }
}
