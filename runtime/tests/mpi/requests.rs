//! One-shot requests.

use std::time::Duration;
use std::{mem, thread};

use hetero::mpi::{Any, wait_all, wait_any};
use hetero::{Comm, ErrorKind, Result};

use crate::support::{Record, assert_fails, neighbours, on_both_wires, records};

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
    on_both_wires(world, |comm| {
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
fn a_dropped_send_arrives_even_if_its_rank_is_ending(world: &Comm) -> Result<()> {
    if world.rank() == 0 {
        return world.isend(vec![1_u8; 8 * MIB], 1, 0).map(drop);
    }
    world.probe::<u8>(0, 0)?;
    thread::sleep(Duration::from_millis(200));
    assert!(world.recv::<u8>(0, 0)? == vec![1; 8 * MIB]);
    Ok(())
}
