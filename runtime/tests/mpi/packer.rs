//! The generated packer against `MPI_Pack`, on layouts and values that a seed picks.

use std::any::type_name;
use std::ffi::c_int;

use hetero::mpi::Wire;
use hetero::mpi::interop::mpi::ffi;
use hetero::mpi::interop::mpi::raw::AsRaw;
use hetero::mpi::interop::{as_raw, equivalent_datatype};
use hetero::{Comm, Datatype, Result};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::support::{UNCHECKED, assert_clean, job};

const SEED: u64 = 0x5eed;

#[hetero::datatype]
struct InOrder<A, B>(A, u8, B);
#[derive(Clone, Copy, Datatype)]
struct Reordered<A, B>(u16, A, u8, B);
#[hetero::datatype]
#[repr(packed)]
struct Packed<A, B>(A, B);
#[hetero::datatype]
#[repr(packed(2))]
struct PackedInPairs<A, B>(u8, A, B);
#[hetero::datatype]
#[repr(align(32))]
struct Aligned<A, B>(A, B);

struct Choice<const N: u64>;

trait Leaf {
    type Is;
}

trait Branch<A, B> {
    type Is;
}

macro_rules! choices {
    ($($number:literal: $leaf:ty, $branch:ty;)*) => {$(
        impl Leaf for Choice<$number> { type Is = $leaf; }
        impl<A, B> Branch<A, B> for Choice<$number> { type Is = $branch; }
    )*};
}

choices! {
    0: u8, InOrder<A, B>;
    1: i16, Reordered<A, B>;
    2: u32, Packed<A, B>;
    3: f32, PackedInPairs<A, B>;
    4: i64, Aligned<A, B>;
    5: f64, (A, B);
    6: u128, [A; 3];
    7: [u8; 3], ([A; 2], [B; 0]);
    8: [f64; 2], A;
}

/// The choice at a node of a layout's tree, by SplitMix64's mixer.
const fn choose(node: u64) -> u64 {
    let bits = (SEED + node).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    (bits ^ bits >> 31) % 9
}

/// A type with a level of nesting for each dot. Its nodes are numbered as in a heap.
macro_rules! layout {
    ($node:expr;) => { <Choice<{ choose($node) }> as Leaf>::Is };
    ($node:expr; . $($deeper:tt)*) => {
        <Choice<{ choose($node) }> as Branch<
            layout!(2 * $node; $($deeper)*),
            layout!(2 * $node + 1; $($deeper)*),
        >>::Is
    };
}

/// The bytes that MPI packs `values` to, by their derived datatype.
fn library_packs<T: Datatype>(comm: &Comm, values: &[T]) -> Vec<u8> {
    let (mut packed, mut len) = (vec![0_u8; size_of_val(values) + 1], 0);
    let (from, count) = (values.as_ptr().cast(), values.len() as c_int);
    let (to, room) = (packed.as_mut_ptr().cast(), packed.len() as c_int);
    let datatype = equivalent_datatype::<T>().as_raw();
    // SAFETY: each pointer comes with its true count.
    unsafe { ffi::MPI_Pack(from, count, datatype, to, room, &mut len, as_raw(comm)) };
    packed[..len as usize].to_vec()
}

fn agrees_on<T: Datatype>(comm: &Comm, noise: &[u8]) -> Result<()> {
    let read = |bytes: &[u8]| {
        // SAFETY: any bytes make a `T`, or `equivalent_datatype` would not compile.
        unsafe { bytes.as_ptr().cast::<T>().read_unaligned() }
    };
    let values: Vec<T> = noise.chunks_exact(size_of::<T>()).map(read).collect();
    let expected = library_packs(comm, &values);

    // Only the typed wire lets bytes pass for `T`s. hetero unpacks them there too.
    comm.set_wire(Wire::Typed);
    let _sending = comm.isend(&expected[..], 0, 0)?;
    let unpacked = comm.recv::<T>(0, 0)?;
    assert_eq!(library_packs(comm, &unpacked), expected, "unpacking {}", type_name::<T>());

    comm.set_wire(Wire::Packed);
    let returned = comm.send_recv(&values, 0, 0, 0)?;
    assert_eq!(library_packs(comm, &returned), expected, "packing {}", type_name::<T>());

    let (mut lower, mut extent) = (0, 0);
    let datatype = equivalent_datatype::<T>().as_raw();
    // SAFETY: it writes two integers.
    unsafe { ffi::MPI_Type_get_extent(datatype, &mut lower, &mut extent) };
    assert_eq!((lower, extent as usize), (0, size_of::<T>()), "{}", type_name::<T>());
    Ok(())
}

#[test]
fn the_packer_agrees_with_the_library_and_extents_are_sizes() {
    macro_rules! checks {
        ($($n:literal)*) => {[$(
            agrees_on::<layout!($n << 8; .)>,
            agrees_on::<layout!($n << 16; . .)>,
            agrees_on::<layout!($n << 24; . . .)>,
        )*]};
    }
    assert_clean(&job(1, &UNCHECKED, |comm| {
        let checks = checks!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20);
        let (rng_seed, failure_persistence) = (RngSeed::Fixed(SEED), None);
        let config = Config { cases: 32, rng_seed, failure_persistence, ..Config::default() };
        let outcome = TestRunner::new(config).run(&vec(any::<u8>(), 0..6000), |noise| {
            Ok(checks.iter().try_for_each(|check| check(comm, &noise))?)
        });
        outcome.unwrap();

        // Buffers past the cache are copied in another order.
        let long: Vec<_> = (0..2_400_037_u32).map(|it| (it % 251) as u8).collect();
        agrees_on::<Aligned<u16, [f64; 9]>>(comm, &long)
    }));
}
