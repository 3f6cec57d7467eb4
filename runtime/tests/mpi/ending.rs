//! A rank that ends too soon fails the job, where it would hang or lose a message.

use std::thread;
use std::time::Duration;

use hetero::mpi::{Any, Wire, wait_any};
use hetero::ops::Sum;
use hetero::{Comm, Result};
use hetero_launch::Captured;

use crate::support::{Record, TYPED, UNCHECKED, assert_clean, assert_says, job, records};

#[track_caller]
fn assert_failed(job: &Captured, phrases: &[&str]) {
    assert!(job.code.is_some_and(|code| code != 0), "{job:?}");
    assert_says(&job.stderr, phrases);
}

/// Rank 1 ends, rank 0 calls `wait`, and any others compute for ever.
fn end_early(world: &Comm, wait: impl FnOnce() -> Result<()>) -> Result<()> {
    match world.rank() {
        0 => wait(),
        1 => Ok(()),
        _ => loop {
            thread::park();
        },
    }
}

#[test]
fn a_receive_names_both_ranks_and_its_line() {
    let line = line!() + 1;
    let job = job(3, &UNCHECKED, |world| end_early(world, || world.recv::<u8>(1, 0).map(drop)));
    assert_failed(&job, &[&format!("error: rank 0: recv at {}:{line}: rank 1 has ended", file!())]);
}

#[test]
fn a_collective_names_both_ranks_and_its_line() {
    let line = line!() + 1;
    let job = job(2, &UNCHECKED, |world| end_early(world, || world.all_reduce(1, Sum).map(drop)));
    assert_failed(&job, &[&format!("rank 0: all_reduce at {}:{line}: rank 1 has ended", file!())]);
}

#[test]
fn a_collective_fails_while_a_third_rank_computes() {
    let job = job(3, &UNCHECKED, |world| {
        world.barrier()?;
        end_early(world, || world.barrier())
    });
    assert_failed(&job, &["rank 0: barrier at", "rank 1 has ended"]);
}

#[test]
fn waits_on_a_communicator_that_the_other_rank_has_dropped_fail() {
    assert_clean(&job(2, &UNCHECKED, |world| {
        let twin = world.duplicate()?;
        if world.rank() == 0 {
            let mut requests = [twin.irecv([0_u8], 1, 0)?, twin.irecv([0_u8], Any, 1)?];
            assert_says(&wait_any(&mut requests).unwrap_err().to_string(), &["has dropped this"]);
            assert_says(&twin.barrier().unwrap_err().to_string(), &["rank 1 has dropped this"]);
        }
        drop(twin);
        world.barrier()
    }));
}

#[test]
fn a_collective_that_a_rank_never_joins_leaves_the_library_whole() {
    assert_clean(&job(2, &UNCHECKED, |world| {
        let twin = world.duplicate()?;
        if world.rank() == 0 {
            assert_says(&twin.barrier().unwrap_err().to_string(), &["rank 1 has"]);
        }
        Ok(())
    }));
}

#[test]
fn one_that_was_to_make_the_hidden_duplicate_ends_the_job() {
    let job = job(2, &TYPED, |world| {
        let twin = world.duplicate()?;
        twin.set_wire(Wire::Packed);
        if world.rank() == 0 {
            assert_says(&twin.barrier().unwrap_err().to_string(), &["rank 1 has dropped"]);
            return Ok(());
        }
        drop(twin);
        world.recv::<u8>(0, 0).map(drop)
    });
    assert_failed(&job, &["a rank never joined a collective"]);
}

#[test]
fn a_refused_message_on_a_dropped_communicator_does_not_hold_up_the_end() {
    assert_clean(&job(2, &TYPED, |world| {
        let twin = world.duplicate()?;
        match world.rank() {
            0 => twin.send(&vec![0_u8; 1 << 24], 1, 0)?,
            _ => assert!(twin.recv_into(&mut [0_u8], 0, 0).is_err()),
        }
        Ok(())
    }));
}

#[test]
fn a_receive_from_anyone_waits_for_the_last_rank() {
    let job = job(3, &UNCHECKED, |world| match world.rank() {
        0 => {
            println!("got {}", world.recv_value::<u8>(Any, 0)?);
            world.recv_init([0_u8], Any, 0)?.start()?.wait().map(drop)
        }
        1 => Ok(()),
        _ => {
            thread::sleep(Duration::from_secs(3));
            world.send_value(7_u8, 0, 0)
        }
    });
    assert_says(&job.stdout, &["got 7"]);
    assert_failed(&job, &["rank 0: wait at", "every other rank has ended"]);
}

#[test]
fn a_short_message_that_nobody_receives_fails_the_job_once_all_have_ended() {
    let job = job(2, &UNCHECKED, |world| {
        if world.rank() == 0 {
            thread::sleep(Duration::from_millis(300));
            world.send(&records(0, 0..1), 1, 6)?;
            thread::sleep(Duration::from_millis(300));
            println!("the results are saved");
        }
        Ok(())
    });
    assert_says(&job.stdout, &["the results are saved"]);
    assert_failed(&job, &["rank 1: never received a message from rank 0 with tag 6, of `Record`s"]);
}

#[test]
fn long_ones_do_not_hold_up_their_sender() {
    let job = job(2, &UNCHECKED, |world| {
        if world.rank() == 0 {
            world.send(&vec![1_u8; 1 << 23], 1, 6)?;
            world.send(&vec![Record::default(); 1 << 18], 1, 7)?;
            drop(world.isend(vec![1_u8; 1 << 23], 1, 8)?);
        }
        Ok(())
    });
    assert_failed(&job, &["rank 1: never received a message from rank 0 with tag 6", "and 2 more"]);
}

#[test]
fn one_that_comes_after_its_communicator_was_dropped_is_named() {
    let job = job(2, &UNCHECKED, |world| {
        let twin = world.duplicate()?;
        if world.rank() == 0 {
            thread::sleep(Duration::from_millis(300));
            twin.send_value(1.5, 1, 9)?;
        }
        Ok(())
    });
    assert_failed(&job, &["rank 1: never received a message from rank 0 with tag 9"]);
}
