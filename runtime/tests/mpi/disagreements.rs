//! Ranks that disagree about a collective all get an error, and none hangs or overruns a buffer.

use hetero::ErrorKind::{InvalidInput, Length, Mismatch, System};
use hetero::mpi::Wire;
use hetero::ops::{Max, Sum};
use hetero::{Comm, Result};

use crate::support::{UNCHECKED, assert_clean, assert_fails, job, on_both_wires};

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
        let why = if is_first { "do not divide" } else { "buffers of rank 0" };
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
fn calls_roots_and_sizes_are_compared_without_check_mode() {
    assert_clean(&job(2, &UNCHECKED, |world| {
        let (is_first, help) = (world.rank() == 0, ["HETERO_CHECK=1"]);
        let long = vec![1_u8; 100_000];
        assert_fails(world.broadcast(&long, world.rank()), Mismatch, &help);
        match is_first {
            true => assert_fails(world.broadcast(&long, 0), Mismatch, &help),
            false => assert_fails(world.all_gather(&long), Mismatch, &help),
        }
        match is_first {
            true => assert_fails(world.gather(&long, 0), Mismatch, &help),
            false => assert_fails(world.gather(&[1.5], 0), Mismatch, &help),
        }
        Ok(())
    }));
}

/// Libraries choose how to cut up a collective by its op and its datatype.
#[test]
fn ops_and_wires_are_compared() {
    assert_clean(&job(2, &UNCHECKED, |world| {
        let (is_first, mut long) = (world.rank() == 0, vec![1.0; 100_000]);
        match is_first {
            true => assert_fails(world.all_reduce_each(&mut long, Sum), Mismatch, &["its op"]),
            false => {
                assert_fails(world.all_reduce_each(&mut long, f64::max), Mismatch, &["its op"]);
            }
        }
        match is_first {
            true => assert_fails(world.all_reduce([1; 100], Sum), Mismatch, &["its op"]),
            false => assert_fails(world.all_reduce([1; 100], Max), Mismatch, &["its op"]),
        }
        world.set_wire(if is_first { Wire::Packed } else { Wire::Typed });
        assert_fails(world.broadcast(&long, 0), Mismatch, &["wire"]);
        Ok(())
    }));
}

/// The first call leaves a short message behind. The second would take that in place of its own,
/// and leave a long one for the next short call.
#[test]
fn no_long_message_follows_a_short_call_with_two_roots() {
    assert_clean(&job(2, &UNCHECKED, |world| {
        on_both_wires(world, |comm| {
            comm.broadcast_value(1_u8, comm.rank())?;
            let long = comm.broadcast(&vec![7_u8; 100_000], 0).map(|values| values.len());
            assert_fails(long, Mismatch, &["an earlier one"]);
            // Some libraries complain of messages that are left at the end.
            comm.broadcast_value(1_u8, 1 - comm.rank()).map(drop)
        })
    }));
}

#[test]
fn no_collective_follows_one_that_the_library_failed() {
    assert_clean(&job(2, &UNCHECKED, |world| {
        let comm = world.duplicate()?;
        if comm.rank() == 0 {
            comm.broadcast_value([1_u8; 16], 0)?;
        } else {
            assert_fails(comm.broadcast_value(1_u8, 0), System, &["MPI_Bcast"]);
            assert_fails(comm.broadcast_value(1_u8, 0), InvalidInput, &["out of step"]);
        }
        world.barrier()
    }));
}
