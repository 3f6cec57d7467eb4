//! Ranks that disagree about a collective all get an error, and none hangs or overruns a buffer.

use hetero::ErrorKind::{InvalidInput, Length, Mismatch, System};
use hetero::mpi::Wire;
use hetero::ops::{Max, Sum};
use hetero::{Comm, Result};

use crate::support::{
    TYPED, UNCHECKED, assert_clean, assert_fails, assert_says, job, on_both_wires,
};

#[hetero::test(ranks = [2, 3])]
fn lengths_that_must_agree_are_compared(world: &Comm) -> Result<()> {
    on_both_wires(world, |comm| {
        let (is_first, size) = (comm.rank() == 0, comm.size());
        let mut data = vec![1_u32; if is_first { 100_000 * size } else { size }];
        let range = format!("from {size} to {}", 100_000 * size);
        assert_fails(comm.broadcast_into(&mut data, 0), Length, &[&range]);
        assert_fails(comm.all_reduce_each(&mut data, Sum), Length, &[&range]);
        assert_fails(comm.all_to_all_into(&data.clone(), &mut data), Length, &["as many `u32`s"]);

        let odd = size + usize::from(is_first);
        let why = if is_first { "do not divide" } else { "another rank, 0, failed" };
        assert_fails(comm.all_to_all_into(&vec![1; odd], &mut vec![0; odd]), Length, &[why]);
        assert_fails(comm.all_to_all_into(&vec![1; size], &mut [0]), Length, &["holds 1"]);
        assert_fails(comm.all_to_all(&vec![[1]; odd]), Length, &["one part for each"]);
        assert_fails(comm.scatter(&vec![[1]; odd], 0), Length, &["one part for each"]);
        assert_fails(comm.scatter_value(&[1], 0), Length, &["passes 1"]);

        let why = if is_first { "element 1: there is no rank" } else { "another rank" };
        assert_fails(comm.route(&[0, odd - 1], |&to| to), InvalidInput, &[why]);
        match is_first {
            true => assert_fails(comm.split(usize::MAX), InvalidInput, &["above MPI's limit"]),
            false => assert_eq!(comm.split(0)?.size(), size - 1),
        }

        assert_eq!(comm.all_reduce(1, Sum)?, size);
        Ok(())
    })
}

#[test]
fn calls_roots_ops_and_wires_are_compared_and_named() {
    assert_clean(&job(3, &UNCHECKED, |world| {
        let (is_odd, mut long) = (world.rank() == 2, vec![1.0; 100_000]);
        let (root, roots) = (usize::from(is_odd), ["root 0", "root 1"]);
        assert_fails(world.broadcast_value(1, root), Mismatch, &roots);
        assert_fails(world.broadcast(&long, root), Mismatch, &roots);
        assert_fails(world.reduce(1, Sum, root), Mismatch, &roots);

        let (calls, ops) = (["`barrier`", "`all_reduce`"], ["`Sum`", "`Max`"]);
        if is_odd {
            assert_fails(world.barrier(), Mismatch, &calls);
            assert_fails(world.all_reduce(1, Sum), Mismatch, &ops);
            assert_fails(world.all_reduce(1.0_f32, Sum), Mismatch, &["`f32`", "`i32`"]);
            assert_fails(world.all_reduce_each(&mut long, Sum), Mismatch, &["`Sum`"]);
            assert_fails(world.reduce(1, Sum, 3), InvalidInput, &["no rank 3"]);
            world.set_wire(Wire::Typed);
        } else {
            assert_fails(world.all_reduce(1, Sum), Mismatch, &calls);
            assert_fails(world.all_reduce(1, Max), Mismatch, &ops);
            assert_fails(world.all_reduce(1_i32, Sum), Mismatch, &["`f32`", "`i32`"]);
            assert_fails(world.all_reduce_each(&mut long, f64::max), Mismatch, &["`Sum`"]);
            assert_fails(world.reduce(1, Sum, 0), InvalidInput, &["another rank, 2", "no rank 3"]);
        }
        assert_fails(world.broadcast(&long, 0), Mismatch, &["on the typed wire"]);
        assert_eq!(long, vec![1.0; 100_000]);
        Ok(())
    }));
}

/// These values once passed for the comparison that precedes long data.
#[test]
fn no_values_pass_for_an_agreement() {
    assert_clean(&job(2, &UNCHECKED, |world| {
        for mut long in [vec![0_u8; 1], vec![0; 1 << 22]] {
            let outcome = match world.rank() {
                0 => world.all_reduce([i64::MIN; 4], Max).map(drop),
                _ => world.broadcast_into(&mut long, 0),
            };
            assert_fails(outcome, Mismatch, &["`all_reduce`", "`broadcast_into`"]);
        }
        Ok(())
    }));
}

/// C code could be making the first call, so it goes unchecked, and leaves a message behind.
#[test]
fn a_short_typed_call_with_two_roots_fails_the_next_comparison() {
    assert_clean(&job(2, &UNCHECKED, |world| {
        let comm = world.duplicate()?;
        comm.set_wire(Wire::Typed);
        comm.broadcast_value(1_u8, comm.rank())?;
        assert_fails(comm.broadcast(&[7_u8; 1000], 0), Mismatch, &["an earlier one"]);
        // Some libraries complain of messages that are left at the end.
        comm.broadcast_value(1_u8, 1 - comm.rank()).map(drop)
    }));
}

#[test]
fn no_collective_follows_one_that_the_library_failed() {
    let job = job(2, &TYPED, |world| {
        if world.rank() == 0 {
            return world.broadcast_value([1_u8; 16], 0).map(drop);
        }
        assert_fails(world.broadcast_value(1_u8, 0), System, &["MPI_Bcast"]);
        world.barrier()
    });
    assert_says(&job.stderr, &["rank 1: barrier at", "out of step"]);
}
