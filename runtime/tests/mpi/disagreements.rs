//! Ranks that disagree about a collective all get an error, and none hangs or overruns a buffer.

use hetero::ErrorKind::{InvalidInput, Length, Mismatch};
use hetero::mpi::Wire;
use hetero::ops::Sum;
use hetero::{Comm, Result};

use crate::support::{UNCHECKED, assert_clean, assert_fails, job, on_both_wires};

#[hetero::test(ranks = [2, 3])]
fn lengths_that_must_agree_are_compared(world: &Comm) -> Result<()> {
    on_both_wires(world, |comm| {
        let (is_first, size) = (comm.rank() == 0, comm.size());
        let mut data = vec![1_u32; if is_first { 100_000 * size } else { size }];
        let range = format!("from {size} to {}", 100_000 * size);
        if comm.wire() == Wire::Packed {
            assert_fails(comm.broadcast_into(&mut data, 0), Length, &[&range]);
        }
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
