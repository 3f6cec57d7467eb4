//! One-shot requests.

use hetero::mpi::{Any, wait_all, wait_any};
use hetero::{Comm, ErrorKind, Result};

use crate::support::{
    Record, assert_fails, neighbours, on_both_wires, on_wires_that_go_on, records,
};

const MIB: usize = 1 << 20;

#[hetero::test(ranks = 1..=4)]
fn requests_give_their_buffers_back(world: &Comm) -> Result<()> {
    on_both_wires(world, |comm| {
        let ((left, right), lens) = (neighbours(comm), [0, 3, 5000]);
        let receive = |_| comm.irecv(vec![Record::default(); 5000], left, 0);
        let receives = lens.map(receive).into_iter().collect::<Result<Vec<_>>>()?;
        let sent = lens.map(|len| records(comm.rank(), 0..len));
        let sends = sent.iter().map(|it| comm.isend(&it[..], right, 0).unwrap());
        assert_eq!(wait_all(sends)?, sent);
        assert_eq!(wait_all(receives)?, lens.map(|len| records(left, 0..len)));
        Ok(())
    })
}

#[hetero::test(ranks = 1)]
fn a_test_does_not_wait(world: &Comm) -> Result<()> {
    on_both_wires(world, |comm| {
        let mut receiving = comm.irecv([0_u32; 4], Any, Any)?;
        assert_eq!((receiving.test()?, receiving.status()), (false, None));
        comm.send(&[5_u32, 6], 0, 8)?;
        while !receiving.test()? {}
        let (buffer, status) = receiving.wait_with_status()?;
        assert_eq!((buffer, status.source, status.tag, status.len), (vec![5, 6], Some(0), 8, 2));
        Ok(())
    })
}

#[hetero::test]
fn receives_are_readable_in_the_order_that_they_finish(world: &Comm) -> Result<()> {
    on_both_wires(world, |comm| {
        if comm.rank() == 0 {
            return [3, 1, 2].into_iter().try_for_each(|tag| {
                comm.send(&[tag; 2], 1, tag)?;
                comm.recv_value::<bool>(1, 0).map(drop)
            });
        }
        let mut receives = [1, 2, 3].map(|tag| comm.irecv([0_u32; 2], 0, tag).unwrap());
        for tag in [3, 1, 2] {
            assert_eq!(wait_any(&mut receives)?, Some((tag as usize - 1, vec![tag; 2])));
            assert_eq!(receives[tag as usize - 1].status().map(|it| it.tag), Some(tag));
            comm.send_value(true, 0, 0)?;
        }
        assert_eq!(wait_any(&mut receives)?, None);
        let [first, ..] = receives;
        assert_fails(first.wait(), ErrorKind::InvalidInput, &["given its result already"]);
        Ok(())
    })
}

#[hetero::test]
fn one_failed_request_does_not_hide_the_others(world: &Comm) -> Result<()> {
    on_wires_that_go_on(world, |comm| {
        if comm.rank() == 0 {
            comm.send(&[1_u8; 3], 1, 1)?;
            comm.barrier()?;
            return comm.send(&[2_u8; 2], 1, 2);
        }
        let mut receives = [2, 1].map(|tag| comm.irecv([0_u8; 2], 0, tag).unwrap());
        assert_fails(wait_any(&mut receives), ErrorKind::Length, &["request 1", "holds 2"]);
        comm.barrier()?;
        assert_eq!(wait_any(&mut receives)?, Some((0, vec![2; 2])));
        assert_eq!(wait_any(&mut receives)?, None);
        Ok(())
    })
}

/// At this number, time that grew with its square would be minutes.
#[hetero::test(timeout = 100)]
fn many_requests_are_waited_for_and_dropped(world: &Comm) -> Result<()> {
    const COUNT: usize = 100_000;
    if world.rank() == 0 {
        world.barrier()?;
        return (0..COUNT).try_for_each(|it| world.isend([it], 1, 0).map(drop));
    }
    let post = || (0..COUNT).map(|_| world.irecv([0_usize], 0, 0)).collect::<Result<Vec<_>>>();
    post()?.into_iter().rev().for_each(drop);
    let (mut receives, mut taken) = (post()?, 0);
    world.barrier()?;
    while let Some((index, values)) = wait_any(&mut receives)? {
        assert_eq!(values, [index]);
        taken += 1;
    }
    assert_eq!(taken, COUNT);
    Ok(())
}

/// Open MPI would take the square of the time, and mix up so many undelivered messages.
#[hetero::test(timeout = 100)]
fn many_requests_are_waited_for_one_by_one(world: &Comm) -> Result<()> {
    for (count, len) in [(100_000, 1), (20_000, 501)] {
        let start = |number: usize| match world.rank() {
            0 => world.isend(vec![number; len], 1, 0),
            _ => world.irecv(vec![0; len], 0, 0),
        };
        let requests = (0..count).map(start).collect::<Result<Vec<_>>>()?;
        world.barrier()?;
        for (number, request) in requests.into_iter().enumerate() {
            assert_eq!(request.wait()?[len - 1], number);
        }
    }
    Ok(())
}

#[hetero::test(ranks = [2, 3], timeout = 100)]
fn a_backlog_keeps_its_order_whatever_follows(world: &Comm) -> Result<()> {
    const COUNT: usize = 7000;
    let (left, right) = neighbours(world);
    let message = |number: usize| records(number % 7, 0..[1, 2, 3, 400][number % 4]);
    let flood =
        |comm: &Comm| (0..COUNT).try_for_each(|it| comm.isend(message(it), right, 0).map(drop));
    let drain = |comm: &Comm| {
        (0..COUNT).try_for_each(|it| {
            comm.recv(left, 0).map(|got: Vec<Record>| assert!(got == message(it)))
        })
    };

    flood(world)?;
    assert!(world.send_recv(&vec![1_u8; MIB], right, left, 1)? == vec![1; MIB]);
    drain(world)?;

    let lent = world.duplicate()?;
    flood(&lent)?;
    hetero::mpi::interop::as_raw(&lent);
    drain(&lent)?;

    // The first rank drops the communicator and ends with its sends under way.
    let dropped = world.duplicate()?;
    match world.rank() {
        0 => flood(&dropped),
        1 => drain(&dropped),
        _ => Ok(()),
    }
}

#[hetero::test(ranks = 1)]
fn a_rank_can_send_to_itself_before_it_receives(world: &Comm) -> Result<()> {
    for len in [1, MIB] {
        world.send(&vec![7_u8; len], 0, 0)?;
        assert!(world.recv::<u8>(0, 0)? == vec![7; len]);
    }
    Ok(())
}

/// Long data flows only once its receiver has seen the label, which any wait must do.
#[hetero::test]
fn a_long_send_ends_while_its_receiver_waits_for_something_else(world: &Comm) -> Result<()> {
    let other = world.duplicate()?;
    let waits: [&dyn Fn() -> Result<()>; 3] = [&|| world.barrier(), &|| other.barrier(), &|| {
        other.send_recv(&[0], 1 - other.rank(), Any, 0).map(drop)
    }];
    for wait in waits {
        let (plain, padded) = (vec![3_u8; MIB], records(0, 0..50_000));
        if world.rank() == 0 {
            world.send(&plain, 1, 1)?;
            world.send(&padded, 1, 2)?;
            wait()?;
        } else {
            let later = world.irecv(vec![Record::default(); padded.len()], 0, 2)?;
            let earlier = world.irecv(vec![0_u8; MIB], 0, 1)?;
            wait()?;
            assert!(later.wait()? == padded && earlier.wait()? == plain);
        }
    }
    Ok(())
}

#[hetero::test]
fn long_messages_are_received_in_another_order_than_they_were_sent(world: &Comm) -> Result<()> {
    on_both_wires(world, |comm| {
        let sent = |tag: u32| records(0, 0..[300, 40_000, 5, 3000][tag as usize]);
        if comm.rank() == 0 {
            return wait_all((0..4).map(|tag| comm.isend(sent(tag), 1, tag).unwrap())).map(drop);
        }
        for tag in [3, 0, 2, 1] {
            assert!(comm.recv::<Record>(0, tag)? == sent(tag));
        }
        Ok(())
    })
}
