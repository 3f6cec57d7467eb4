//! Requests that are dropped or forgotten lose no message.

use std::time::Duration;
use std::{mem, thread};

use hetero::mpi::{Any, Wire};
use hetero::{Comm, ErrorKind, Result};

use crate::support::{
    Record, TYPED, UNCHECKED, assert_clean, job, on_both_wires, on_wires_that_go_on, records,
};

const MIB: usize = 1 << 20;

#[hetero::test]
fn a_forgotten_receive_writes_to_nobodys_memory(world: &Comm) -> Result<()> {
    on_both_wires(world, |comm| {
        if comm.rank() == 0 {
            comm.barrier()?;
            comm.send(&vec![1_u8; MIB], 1, 0)?;
            return comm.barrier();
        }
        mem::forget(comm.irecv(vec![0_u8; MIB], 0, 0)?);
        // One of these would reuse the buffer, had it been freed.
        let fresh = vec![vec![7_u8; MIB]; 4];
        comm.barrier()?;
        comm.barrier()?;
        assert_eq!(fresh, vec![vec![7; MIB]; 4]);
        Ok(())
    })
}

#[hetero::test]
fn a_dropped_receive_is_cancelled_and_a_dropped_send_arrives(world: &Comm) -> Result<()> {
    on_both_wires(world, |comm| {
        if comm.rank() == 0 {
            comm.barrier()?;
            drop(comm.isend(vec![1_u8; MIB], 1, 0)?);
            let _reused = vec![vec![7_u8; MIB]; 4];
            comm.barrier()?;
            return comm.barrier();
        }
        drop(comm.irecv(vec![0_u8; MIB], 0, 0)?);
        drop(comm.irecv([0_u8; 1], Any, Any)?);
        comm.barrier()?;
        comm.barrier()?;
        assert_eq!(comm.recv::<u8>(0, 0)?, vec![1; MIB]);
        comm.barrier()
    })
}

#[hetero::test]
fn what_dropped_receives_had_matched_is_received_in_order(world: &Comm) -> Result<()> {
    fn check<T: hetero::Datatype + Default + PartialEq>(
        comm: &Comm,
        sent: [Vec<T>; 3],
    ) -> Result<()> {
        if comm.rank() == 0 {
            let sends = sent.map(|it| comm.isend(it, 1, 0).unwrap());
            comm.send_value(true, 1, 1)?;
            return hetero::mpi::wait_all(sends).map(drop);
        }
        let blank = || vec![T::default(); sent[0].len()];
        let (mut first, mut second) =
            (comm.irecv(blank(), 0, 0)?, comm.recv_init(blank(), Any, 0)?);
        drop(second.start()?);
        comm.recv_value::<bool>(0, 1)?;
        while !first.test()? {}
        drop((second, first));
        // A message can be given back any number of times.
        drop(comm.irecv(Vec::<T>::new(), Any, Any)?);
        assert_eq!(comm.probe::<T>(0, 0)?.len, sent[0].len());
        assert!(comm.recv::<T>(0, 0)? == sent[0]);
        assert!(comm.irecv(blank(), 0, 0)?.wait()? == sent[1]);
        assert!(comm.recv::<T>(0, 0)? == sent[2]);
        Ok(())
    }
    on_both_wires(world, |comm| {
        [1, 1000, 100_000].into_iter().try_for_each(|len| {
            check::<Record>(comm, [0, 1, 2].map(|it| records(it, 0..len)))?;
            check(comm, [0_u64, 1, 2].map(|it| vec![it; len]))?;
            comm.barrier()
        })
    })
}

#[hetero::test(ranks = 1)]
fn a_receive_that_is_posted_already_gets_what_is_given_back(world: &Comm) -> Result<()> {
    on_both_wires(world, |comm| {
        let (mut first, second) = (comm.irecv([0_u8], 0, 0)?, comm.irecv([0_u8], 0, 0)?);
        comm.send_value(7_u8, 0, 0)?;
        while !first.test()? {}
        drop(first);
        let later = comm.isend([8_u8], 0, 0)?;
        assert_eq!(second.wait()?, [7]);
        assert_eq!(comm.recv_value::<u8>(0, 0)?, 8);
        later.wait().map(drop)
    })
}

#[hetero::test(ranks = 1, timeout = 30)]
fn a_request_that_never_started_takes_no_other_with_it(world: &Comm) -> Result<()> {
    on_both_wires(world, |comm| {
        let (idle, posted) = (comm.recv_init([0_u8], 0, 0)?, comm.irecv([0_u8], 0, 0)?);
        drop(idle);
        comm.send_value(7_u8, 0, 0)?;
        assert_eq!(posted.wait()?, [7]);
        Ok(())
    })
}

/// The few bytes that a fence takes are in no buffer, so they cannot be given back.
#[hetero::test]
fn a_dropped_receive_that_was_just_too_short_gives_back_no_wrong_value(world: &Comm) -> Result<()> {
    on_wires_that_go_on(world, |comm| {
        for room in [0, 16] {
            let sent = vec![7_u8; room + 2];
            let request = (comm.rank() == 1).then(|| comm.irecv(vec![0_u8; room], 0, 0));
            if let Some(request) = request {
                comm.recv_value::<u8>(0, 1)?;
                drop(request?);
                match (comm.wire(), comm.recv::<u8>(0, 0)) {
                    (Wire::Packed, received) => assert_eq!(received?, sent),
                    (_, Ok(received)) => assert_eq!(received, sent),
                    (_, Err(error)) => assert_eq!(error.kind(), ErrorKind::Length),
                }
            } else {
                comm.send(&sent, 1, 0).and_then(|()| comm.send_value(0_u8, 1, 1))?;
            }
        }
        Ok(())
    })
}

fn send_to_a_late_rank(world: &Comm) -> Result<()> {
    if world.rank() == 0 {
        drop(world.isend(records(0, 0..100_000), 1, 0)?);
        return world.isend(vec![1_u8; 8 * MIB], 1, 0).map(drop);
    }
    thread::sleep(Duration::from_secs(3));
    assert!(world.recv::<Record>(0, 0)? == records(0, 0..100_000));
    assert!(world.recv::<u8>(0, 0)? == vec![1; 8 * MIB]);
    Ok(())
}

#[test]
fn a_dropped_send_reaches_a_rank_that_comes_long_after_its_sender_has_ended() {
    assert_clean(&job(2, &UNCHECKED, |world| send_to_a_late_rank(world)));
}

#[test]
fn a_dropped_typed_send_does_too() {
    let mut job = job(2, &TYPED, |world| send_to_a_late_rank(world));
    let notice = "rank 0: has ended, and waits for a dropped send to be received\n";
    job.stderr = job.stderr.replace(notice, "");
    assert_clean(&job);
}
