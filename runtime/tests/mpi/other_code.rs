//! What other code does on a communicator of hetero's neither corrupts nor stalls it.

use std::thread;
use std::time::Duration;

use hetero::ErrorKind::Mismatch;
use hetero::mpi::interop::mpi::topology::SimpleCommunicator;
use hetero::mpi::interop::mpi::traits::{
    Communicator, CommunicatorCollectives, Destination, Root, Source,
};
use hetero::mpi::interop::{self, lend};
use hetero::mpi::{Any, Wire, wait_all};
use hetero::{Comm, Result};

use crate::support::{
    Record, TYPED, UNCHECKED, assert_clean, assert_fails, assert_no_crash, job, records,
};

const LONG: usize = 1 << 24;

/// Rank 0 broadcasts a long buffer through the `mpi` crate, while rank 1 expects one value.
fn broadcast_a_long_buffer_at_a_value(world: &Comm) -> Result<()> {
    // These calls need never return.
    thread::spawn(|| {
        thread::sleep(Duration::from_secs(3));
        eprintln!("still waiting");
        std::process::exit(3)
    });
    if world.rank() == 0 {
        lend(world, |lent| lent.this_process().broadcast_into(&mut vec![1_u8; LONG][..]));
        return Ok(());
    }
    panic!("got {}", world.broadcast_value(0_u8, 0)?)
}

#[test]
fn a_lent_broadcast_never_meets_a_packed_one() {
    let job = job(2, &UNCHECKED, |world| broadcast_a_long_buffer_at_a_value(world));
    assert_no_crash(&job, &["still waiting", "has ended"]);
}

#[test]
fn a_lent_broadcast_does_not_overrun_a_typed_one() {
    let job = job(2, &TYPED, |world| broadcast_a_long_buffer_at_a_value(world));
    assert_no_crash(&job, &["MPI_Bcast failed", "still waiting"]);
}

/// The tags are the ones that the packed wire keeps for itself.
#[test]
fn a_long_message_under_a_reserved_tag_is_an_error() {
    let job = job(2, &UNCHECKED, |world| {
        let refusal = world.send_value(0, 0, u32::MAX).unwrap_err().to_string();
        let max: i32 = refusal.rsplit(' ').next().unwrap().parse().unwrap();
        if world.rank() == 0 {
            lend(world, |it| {
                it.process_at_rank(1).send_with_tag(&vec![1_u8; LONG][..], max - 1237);
            });
        }
        world.recv::<u8>(1 - world.rank(), 0).map(drop)
    });
    assert_no_crash(&job, &["which hetero keeps for itself"]);
}

#[test]
fn a_typed_message_to_a_packed_receive_is_an_error() {
    assert_clean(&job(2, &UNCHECKED, |world| {
        if world.rank() == 0 {
            lend(world, |lent| lent.process_at_rank(1).send_with_tag(&1.5_f64, 3));
        } else {
            assert_fails(world.recv::<f64>(0, 3), Mismatch, &["not on the packed wire"]);
            assert_eq!(lend(world, |lent| lent.process_at_rank(0).receive::<f64>().0), 1.5);
        }
        world.barrier()
    }));
}

#[test]
fn a_lent_message_waits_for_its_own_receive() {
    assert_clean(&job(2, &UNCHECKED, |world| {
        if lend(world, |lent| lent.rank()) == 0 {
            lend(world, |lent| lent.process_at_rank(1).send(&1_u32));
            thread::sleep(Duration::from_millis(1600));
            return world.send_value(2_u32, 1, 0);
        }
        assert_eq!(world.recv_value::<u32>(0, 0)?, 2);
        assert_eq!(lend(world, |lent| lent.process_at_rank(0).receive::<u32>().0), 1);
        Ok(())
    }));
}

/// Rank 0 waits for long enough to ask after the other.
#[test]
fn a_typed_receive_of_anything_gets_nothing_of_the_packed_wires() {
    assert_clean(&job(2, &UNCHECKED, |world| {
        if world.rank() == 0 {
            world.recv_value::<u8>(1, 0)?;
            world.set_wire(Wire::Typed);
            return world.send(&[1_u8, 2, 3], 1, 5);
        }
        thread::sleep(Duration::from_millis(1600));
        world.send_value(0_u8, 0, 0)?;
        world.set_wire(Wire::Typed);
        assert_eq!(world.recv::<u8>(0, Any)?, [1, 2, 3]);
        Ok(())
    }));
}

/// Rank 2 waits and ends for long enough to ask after the others.
#[test]
fn a_lent_receive_of_anything_gets_nothing_of_heteros() {
    assert_clean(&job(3, &UNCHECKED, |world| {
        for _ in 0..2 {
            lend(world, |lent| match lent.rank() {
                0 => assert_eq!(lent.any_process().receive_vec::<u8>().0, [1, 2, 3]),
                1 => {
                    thread::sleep(Duration::from_millis(1500));
                    lent.process_at_rank(0).send(&[1_u8, 2, 3][..]);
                }
                _ => {}
            });
            world.barrier()?;
        }
        Ok(())
    }));
}

/// In C these sends would end, as their receives are posted. hetero is not told of the barrier.
#[test]
fn a_rank_that_waits_in_other_code_does_not_strand_its_sender() {
    assert_clean(&job(2, &UNCHECKED, |world| {
        let (plain, padded) = (vec![3_u8; LONG], records(0, 0..100_000));
        if world.rank() == 0 {
            let mut reused = plain.clone();
            world.send(&reused, 1, 0)?;
            reused.fill(4);
            world.isend(reused, 1, 0)?.wait()?.fill(5);
            let mut outbox = world.send_init(vec![6_u8; LONG], 1, 0)?;
            let mut round = outbox.start()?;
            while !round.test()? {}
            outbox.buffer_mut().fill(7);
            world.send(&padded, 1, 1)?;
            SimpleCommunicator::world().barrier();
            return Ok(());
        }
        let receives = [(); 3].map(|()| world.irecv(vec![0_u8; LONG], 0, 0).unwrap());
        let last = world.irecv(vec![Record::default(); padded.len()], 0, 1)?;
        SimpleCommunicator::world().barrier();
        assert!(
            wait_all(receives)? == [3, 4, 6].map(|it| vec![it; LONG]) && last.wait()? == padded
        );
        Ok(())
    }));
}

#[hetero::test]
fn two_handles_of_one_communicator_share_its_messages(world: &Comm) -> Result<()> {
    // SAFETY: the world lives for longer.
    let twin = unsafe { interop::from_raw(interop::as_raw(world))? };
    twin.set_wire(Wire::Packed);
    let comms = [world, &*twin];
    let (ours, other) = (comms[world.rank()], 1 - world.rank());
    assert_eq!(ours.send_recv(&records(0, 0..5000), other, other, 0)?, records(0, 0..5000));
    ours.barrier()
}
