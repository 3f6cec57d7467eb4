//! Sharing communicators and types with the `mpi` crate.

use std::thread;

use hetero::mpi::Wire;
use hetero::mpi::interop::mpi::traits::{Communicator, Destination, Root, Source};
use hetero::mpi::interop::{self, mpi};
use hetero::ops::Sum;
use hetero::{Comm, ErrorKind, Result};
use hetero_launch::capture;

use crate::support::{
    CHECKED, LIMIT, Record, assert_clean, assert_fails, assert_says, command, job, records,
};

#[test]
fn an_adopted_communicator_talks_to_the_mpi_crate() {
    let command = command(2, &CHECKED, || {
        let universe = mpi::initialize().unwrap();
        let theirs = universe.world().duplicate();
        if theirs.rank() == 0 {
            let ours = interop::adopt(&universe, &theirs).unwrap();
            assert_eq!((ours.wire(), ours.size()), (Wire::Typed, 2));
            ours.send(&records(0, 0..3000), 1, 0).unwrap();
            assert_eq!(ours.recv::<Record>(1, 0).unwrap(), records(1, 0..3000));
            assert_eq!(ours.broadcast_value(0.0, 1).unwrap(), 2.5);
        } else {
            let peer = theirs.process_at_rank(0);
            // Its `receive_vec` needs `MPI_Mrecv`, which Open MPI gets wrong over libfabric.
            let mut received = vec![Record::default(); 3000];
            peer.receive_into(&mut received[..]);
            assert_eq!(received, records(0, 0..3000));
            peer.send(&records(1, 0..3000)[..]);
            theirs.this_process().broadcast_into(&mut 2.5);
        }
        // Dropping ours has left the handle alive.
        assert_eq!(theirs.duplicate().size(), 2);
    });
    assert_clean(&capture(command, LIMIT).unwrap());
}

#[hetero::test(ranks = 2)]
fn a_lent_communicator_comes_back(world: &Comm) -> Result<()> {
    for comm in [world, &*world.duplicate()?] {
        let mut shared = records(comm.rank(), 0..10);
        interop::lend(comm, |lent| lent.process_at_rank(1).broadcast_into(&mut shared[..]));
        assert_eq!(shared, records(1, 0..10));
        assert_eq!(comm.all_reduce(1, Sum)?, 2);
    }
    Ok(())
}

#[hetero::test(ranks = 1)]
fn a_raw_handle_is_adopted_unless_it_is_null_or_on_another_thread(world: &Comm) -> Result<()> {
    // SAFETY: MPI runs throughout, and the handles are the world's and null.
    unsafe {
        assert_eq!(interop::from_raw(interop::as_raw(world))?.send_recv(&[1], 0, 0, 0)?, [1]);
        let null = interop::from_raw(mpi::ffi::RSMPI_COMM_NULL);
        assert_fails(null, ErrorKind::InvalidInput, &["MPI_COMM_NULL"]);
        let elsewhere = thread::spawn(|| interop::from_raw(mpi::ffi::RSMPI_COMM_WORLD).map(drop));
        assert_fails(elsewhere.join().unwrap(), ErrorKind::InvalidInput, &["the thread"]);
    }
    Ok(())
}

/// The `mpi` crate reads no status codes, so it would go on with wrong data.
#[test]
fn an_error_in_a_lent_communicator_still_ends_the_job() {
    let job = job(1, &[], |world| {
        interop::lend(world, |lent| lent.this_process().send_with_tag(&1_u8, -5));
        Ok(())
    });
    assert_ne!(job.code, Some(0));
    assert_says(&job.stderr, &["an MPI call outside hetero failed"]);
}
