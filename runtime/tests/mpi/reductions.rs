//! Reductions and scans.

use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use hetero::mpi::Wire;
use hetero::ops::{BitAnd, BitOr, BitXor, Max, Min, Product, Reduction, Sum};
use hetero::{Comm, Datatype, Result};

use crate::support::on_both_wires;

/// Compares with a fold over the `value` of each rank.
fn reduces<T: Datatype + Debug + PartialEq>(
    comm: &Comm,
    value: impl Fn(usize) -> T,
    op: impl Reduction<T>,
    fold: impl Fn(T, T) -> T,
) -> Result<()> {
    let expected = (0..comm.size()).map(&value).reduce(fold).unwrap();
    assert_eq!(comm.all_reduce(value(comm.rank()), op)?, expected);
    Ok(())
}

#[hetero::test(ranks = 1..=4)]
fn named_ops_give_what_rust_gives(world: &Comm) -> Result<()> {
    on_both_wires(world, |comm| {
        reduces(comm, |rank| rank as f64 + 0.5, Sum, |a, b| a + b)?;
        reduces(comm, |rank| rank as i64 - 7, Product, i64::wrapping_mul)?;
        reduces(comm, |rank| 1 - rank as i32, Min, i32::min)?;
        reduces(comm, |rank| rank as f32, Max, f32::max)?;
        reduces(comm, |rank| !(1_u32 << (rank % 32)), BitAnd, |a, b| a & b)?;
        reduces(comm, |rank| rank == 1, BitOr, |a, b| a | b)?;
        reduces(comm, |rank| 3_u64 << (rank % 32), BitXor, |a, b| a ^ b)?;
        reduces(comm, |rank| u128::from(u64::MAX) + rank as u128, Sum, |a, b| a + b)?;
        reduces(comm, |rank| (rank, 0.5), Sum, |a, b| (a.0 + b.0, a.1 + b.1))
    })
}

/// MPI's own ops saturate small integers, compare unsigned ones as signed, and differ on NaNs.
#[hetero::test(ranks = 2)]
fn named_ops_avoid_the_libraries_faults(world: &Comm) -> Result<()> {
    on_both_wires(world, |comm| {
        let rank = comm.rank();
        assert_eq!(comm.all_reduce([200_u8; 64], Sum)?, [144; 64]);
        assert_eq!(comm.all_reduce([30_000_i16; 64], Sum)?, [-5536; 64]);
        assert_eq!(comm.all_reduce([1, u64::MAX][rank], Max)?, u64::MAX);
        assert_eq!(comm.all_reduce([1, u32::MAX][rank], Min)?, 1);
        assert_eq!(comm.all_reduce([1, u8::MAX][rank], Max)?, u8::MAX);
        let mut least = [[f64::NAN, 2.0], [1.0, f64::NAN]][rank];
        if comm.wire() == Wire::Packed {
            assert!(comm.all_reduce(least, Min)?.iter().all(|it| it.is_nan()));
        }
        comm.all_reduce_each(&mut least, Min)?;
        assert!(least.iter().all(|it| it.is_nan()));
        Ok(())
    })
}

/// The function `x -> scale * x + shift`. Composing two depends on their order.
#[hetero::datatype]
#[derive(Debug, PartialEq)]
struct Affine {
    scale: u8,
    shift: u64,
}

fn then(first: Affine, second: Affine) -> Affine {
    let shift = first.shift * u64::from(second.scale) + second.shift;
    Affine { scale: first.scale.wrapping_mul(second.scale), shift: shift % 256 }
}

#[hetero::test(ranks = 1..=4)]
fn closures_combine_structs_in_rank_order(world: &Comm) -> Result<()> {
    on_both_wires(world, |comm| {
        let (rank, size, root) = (comm.rank(), comm.size(), comm.size() / 2);
        let of = |rank: usize, id: u64| Affine { scale: 3 + 2 * rank as u8, shift: id % 5 + 2 };
        let up_to = |end, id| (0..end).map(|rank| of(rank, id)).reduce(then);
        let ours = of(rank, 0);
        assert_eq!(Some(comm.all_reduce(ours, then)?), up_to(size, 0));
        assert_eq!(comm.reduce(ours, then, root)?, up_to(size, 0).filter(|_| rank == root));
        assert_eq!(Some(comm.inclusive_scan(ours, then)?), up_to(rank + 1, 0));
        assert_eq!(comm.exclusive_scan(ours, then)?, up_to(rank, 0));
        assert_eq!(comm.exclusive_scan(2, Sum)?, (rank > 0).then_some(2 * rank));

        for len in [0, 3000] {
            let ours: Vec<_> = (0..len).map(|id| of(rank, id)).collect();
            let all: Vec<_> = (0..len).flat_map(|id| up_to(size, id)).collect();
            let (mut everywhere, mut at_root) = (ours.clone(), ours.clone());
            comm.all_reduce_each(&mut everywhere, then)?;
            comm.reduce_each(&mut at_root, then, root)?;
            assert_eq!(everywhere, all);
            assert_eq!(at_root, if rank == root { all } else { ours });
        }

        Ok(())
    })
}

/// Plain numbers are reduced straight into the buffer, a piece at a time.
#[hetero::test(ranks = [1, 3])]
fn long_buffers_of_numbers_are_reduced(world: &Comm) -> Result<()> {
    let (rank, size) = (world.rank(), world.size());
    let times = |factor: usize| Vec::from_iter((0..300_000).map(|it| (it * factor) as f64));
    let (mut sums, mut most) = (times(rank), times(rank));
    world.all_reduce_each(&mut sums, Sum)?;
    world.reduce_each(&mut most, Max, 0)?;
    assert!(sums == times(size * (size - 1) / 2));
    assert!(most == times(if rank == 0 { size - 1 } else { rank }));
    assert_eq!(world.exclusive_scan([1; 100], Sum)?, (rank > 0).then_some([rank; 100]));
    Ok(())
}

#[hetero::test]
#[should_panic(expected = "panicked: no way to combine")]
fn a_panic_in_a_closure_passes_through_the_library(world: &Comm) -> Result<()> {
    world.all_reduce(1, |_: i32, _: i32| panic!("no way to combine")).map(drop)
}

#[hetero::test(ranks = [2, 4])]
fn a_panic_that_is_caught_gives_no_rank_a_wrong_result(world: &Comm) -> Result<()> {
    for len in [1, 100_000] {
        let (mut counts, rank) = (vec![1_u32; len], world.rank());
        let sum = |a: u32, b: u32| if rank == 0 { resume_unwind(Box::new(())) } else { a + b };
        let outcome = catch_unwind(AssertUnwindSafe(|| world.all_reduce_each(&mut counts, sum)));
        assert!(!matches!(outcome, Ok(Ok(()))) || counts == vec![world.size() as u32; len]);
    }
    world.barrier()
}
