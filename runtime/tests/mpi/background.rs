//! Collectives that do not block, and persistent ones, each held to its blocking twin.

use std::panic::{self, AssertUnwindSafe};

use hetero::mpi::{start_all, wait_all};
use hetero::ops::{Max, Sum};
use hetero::{Comm, ErrorKind, Result};

use crate::support::{Record, UNCHECKED, assert_clean, assert_fails, job, on_both_wires, records};

const LENS: [usize; 4] = [0, 3, 700, 30_000];

/// Associative, but not commutative.
fn compose(a: (u16, u32), b: (u16, u32)) -> (u16, u32) {
    (a.0.wrapping_mul(b.0), a.1.wrapping_mul(b.0.into()).wrapping_add(b.1) & 0xffff)
}

fn maps(rank: usize, len: usize) -> Vec<(u16, u32)> {
    (0..len).map(|at| ((2 * (at + rank) + 3) as u16, rank as u32)).collect()
}

#[hetero::test(ranks = [1, 2, 5])]
fn each_gives_the_result_of_its_twin(world: &Comm) -> Result<()> {
    on_both_wires(world, |comm| {
        let (rank, root) = (comm.rank(), comm.size() / 2);
        for len in LENS {
            let (even, ragged) =
                (records(rank, 0..len * comm.size()), records(rank, 0..len * rank));
            let (mut numbers, mut maps) =
                (Vec::from_iter((0..len).map(|it| (it + rank) as f64)), maps(rank, len));
            let first =
                (comm.ibarrier()?, comm.ibroadcast(&ragged, root)?, comm.iall_to_all(&even)?);
            let gathers = (
                comm.igather(&even, root)?,
                comm.igather(&ragged, root)?,
                comm.iall_gather(&even)?,
                comm.iall_gather(&ragged)?,
            );
            let (sums, composed) =
                (comm.iall_reduce_each(&numbers, Sum)?, comm.ireduce_each(&maps, compose, root)?);
            let (top, at_root) = (comm.iall_reduce(rank, Max)?, comm.ireduce(1, Sum, root)?);

            // They may be waited for in any order, and after blocking calls.
            comm.all_reduce_each(&mut numbers, Sum)?;
            comm.reduce_each(&mut maps, compose, root)?;
            assert_eq!(
                wait_all((top, at_root))?,
                (comm.size() - 1, (rank == root).then_some(comm.size()))
            );
            assert!(composed.wait()? == (rank == root).then_some(maps) && sums.wait()? == numbers);
            let twins = (
                comm.gather(&even, root)?,
                comm.gather(&ragged, root)?,
                comm.all_gather(&even)?,
                comm.all_gather(&ragged)?,
            );
            assert!(wait_all(gathers)? == twins);
            let mut swapped = even.clone();
            comm.all_to_all_into(&even, &mut swapped)?;
            assert!(wait_all(first)? == ((), comm.broadcast(&ragged, root)?, swapped));
        }
        Ok(())
    })
}

#[hetero::test(ranks = [1, 3, 8])]
fn persistent_ones_take_new_values_in_each_round(world: &Comm) -> Result<()> {
    let (rank, size) = (world.rank(), world.size());
    for len in LENS {
        let blank = vec![Record::default(); len * size];
        let (mut sum, mut composed) = (
            world.all_reduce_init(vec![0; len], Sum)?,
            world.reduce_init(maps(0, len), compose, 0)?,
        );
        let (mut told, mut swapped) =
            (world.broadcast_init(&blank, size - 1)?, world.all_to_all_init(&blank)?);
        let (mut one, mut all, mut barrier) =
            (world.gather_init(&blank, 0)?, world.all_gather_init(&blank)?, world.barrier_init()?);
        for round in 0..3 {
            let (own, mut maps) = (records(rank + round, 0..len * size), maps(rank + round, len));
            sum.buffer_mut().fill(rank + round);
            composed.buffer_mut().copy_from_slice(&maps);
            for it in [&mut told, &mut swapped, &mut one, &mut all] {
                it.buffer_mut().copy_from_slice(&own);
            }
            let mut started =
                start_all((&mut sum, &mut composed, &mut told, &mut swapped, &mut one, &mut all))?;
            barrier.start()?.wait()?;
            assert!(started.test()?);
            started.wait()?;

            let mut expected = own.clone();
            world.all_to_all_into(&own, &mut expected)?;
            world.reduce_each(&mut maps, compose, 0)?;
            assert!(
                sum.result() == vec![size * round + size * (size - 1) / 2; len]
                    && swapped.result() == expected
            );
            assert!(composed.result() == &maps[..if rank == 0 { len } else { 0 }]);
            assert!(
                told.result() == world.broadcast(&own, size - 1)?
                    && all.result() == world.all_gather(&own)?
            );
            assert!(one.result() == world.gather(&own, 0)?.unwrap_or_default());
        }
    }
    Ok(())
}

#[hetero::test(ranks = 2)]
fn one_goes_on_during_other_waits_and_after_a_drop(world: &Comm) -> Result<()> {
    let mut sum = world.iall_reduce_each(vec![1; 50_000], Sum)?;
    if world.rank() == 0 {
        world.recv_value::<u8>(1, 0)?;
    } else {
        while !sum.test()? {}
        world.send_value(0_u8, 0, 0)?;
    }
    assert_eq!(sum.wait()?, vec![2; 50_000]);

    let own = world.duplicate()?;
    let (first, second) = (own.iall_gather(vec![7; 50_000])?, world.iall_gather(vec![8; 50_000])?);
    if world.rank() == 0 {
        assert_eq!(first.wait()?.len() + second.wait()?.len(), 200_000);
    } else {
        std::mem::forget(first);
        drop(second);
    }
    Ok(())
}

#[hetero::test(ranks = 3)]
fn ranks_that_disagree_all_fail_and_go_on(world: &Comm) -> Result<()> {
    let is_odd = world.rank() == 1;
    let barrier = if is_odd { world.barrier() } else { world.ibarrier()?.wait() };
    assert_fails(barrier, ErrorKind::Mismatch, &["`barrier`", "`ibarrier`"]);
    for len in [1, 50_000] {
        let uneven = world.iall_reduce_each(vec![0; len + usize::from(is_odd)], Sum)?;
        assert_fails(uneven.wait(), ErrorKind::Length, &["iall_reduce_each at", "as many"]);
        let typed = match is_odd {
            true => world.iall_gather(vec![0_u32; len])?.wait().map(drop),
            false => world.iall_gather(vec![0_f32; len])?.wait().map(drop),
        };
        assert_fails(typed, ErrorKind::Mismatch, &["`u32`", "`f32`"]);
        let mut twins =
            [world.all_reduce_init(vec![0; len], Sum)?, world.all_reduce_init(vec![0; len], Sum)?];
        assert_fails(twins[usize::from(is_odd)].start()?.wait(), ErrorKind::Mismatch, &[]);
    }
    let rooted = world.ibroadcast([0], if is_odd { 9 } else { 0 }).and_then(|it| it.wait());
    assert_fails(rooted, ErrorKind::InvalidInput, &["no rank 9"]);
    assert_fails(world.iall_to_all([0; 4])?.wait(), ErrorKind::Length, &["do not divide"]);
    assert_eq!(world.iall_reduce(1, Sum)?.wait()?, 3);
    Ok(())
}

#[test]
fn a_panic_of_the_op_goes_on_from_the_wait() {
    assert_clean(&job(2, &UNCHECKED, |world| {
        panic::set_hook(Box::new(|_| ()));
        for len in [1, 50_000] {
            let is_first = world.rank() == 0;
            let pending =
                world.iall_reduce_each(
                    vec![1; len],
                    move |a: u8, b: u8| if is_first { panic!() } else { a + b },
                )?;
            assert_eq!(panic::catch_unwind(AssertUnwindSafe(|| pending.wait())).is_err(), is_first);
        }
        world.barrier()
    }));
}

#[test]
fn a_rank_that_has_ended_is_named() {
    assert_clean(&job(2, &UNCHECKED, |world| {
        let own = world.duplicate()?;
        if world.rank() == 0 {
            assert_fails(world.ibarrier()?.wait(), ErrorKind::Mismatch, &["rank 1 has ended"]);
            assert_fails(own.ibarrier()?.wait(), ErrorKind::Mismatch, &["rank 1 has"]);
        }
        Ok(())
    }));
}
