//! Requests of several types at once, and the small things that applications need.

use std::error::Error;
use std::io;

use hetero::mpi::{OwnedComm, start_all, wait_all, wait_any};
use hetero::ops::Sum;
use hetero::{Comm, ErrorKind, Result};

use crate::support::{assert_fails, neighbours, on_both_wires, record};

#[hetero::test(ranks = 2)]
fn tuples_hold_requests_of_any_kind(world: &Comm) -> Result<()> {
    on_both_wires(world, |comm| {
        let (other, _) = neighbours(comm);
        let (mut inbox, mut outbox) =
            (comm.recv_init([0.0; 2], other, 0)?, comm.send_init([record(1, 2)], other, 1)?);
        let mut all = (
            comm.irecv([record(0, 0)], other, 1)?,
            comm.isend([1.5], other, 0)?,
            comm.iall_reduce(1, Sum)?,
        );
        let mut round = start_all((&mut inbox, &mut outbox))?;
        let mut order = Vec::from_iter(std::iter::from_fn(|| wait_any(&mut all).unwrap()));
        order.sort_unstable();
        assert_eq!(order, [0, 1, 2]);
        while !round.test()? {}
        assert_eq!(wait_all((all.0, all.1, all.2, round))?, (vec![record(1, 2)], vec![1.5], 2, ()));
        let mut received = [9.0; 2];
        inbox.copy_into(&mut received)?;
        assert_eq!(received, [1.5, 9.0]);

        let mut both = [inbox, comm.send_init([2.5], other, 0)?];
        drop(start_all(&mut both)?);
        assert_eq!(std::iter::from_fn(|| wait_any(&mut both).unwrap()).sum::<usize>(), 1);
        assert!(both[0].test()? && both[0].buffer()[0] == 2.5);
        Ok(())
    })
}

#[hetero::test(ranks = 1)]
fn wait_all_takes_requests_that_are_done(world: &Comm) -> Result<()> {
    let mut receives = vec![world.irecv([0], 0, 0)?, world.irecv([0], 0, 1)?];
    world.send_value(7, 0, 1)?;
    assert_eq!(wait_any(&mut receives)?, Some((1, vec![7])));
    world.send_value(6, 0, 0)?;
    assert_eq!(wait_all(receives)?, [vec![6], vec![]]);
    Ok(())
}

#[test]
fn an_io_error_keeps_its_cause() {
    let error = (|| -> Result<_> { Ok(std::fs::read("/no/such/file")?) })().unwrap_err();
    let cause = error.source().and_then(|it| it.downcast_ref::<io::Error>()).unwrap();
    assert_eq!((cause.kind(), error.to_string()), (io::ErrorKind::NotFound, cause.to_string()));
}

#[hetero::test(ranks = 4)]
fn a_split_takes_an_order_and_outlives_its_parent(world: &Comm) -> Result<()> {
    fn backward_halves(world: &Comm) -> Result<OwnedComm<'_>> {
        let backward = world.split_ordered(0, -(world.rank() as i32))?;
        backward.split(backward.rank() / 2)
    }
    let expected = if world.rank() < 2 { [1, 0] } else { [3, 2] };
    assert_eq!(backward_halves(world)?.all_gather_value(world.rank())?, expected);
    Ok(())
}

#[hetero::test(ranks = 3)]
fn a_flat_all_to_all_sizes_its_output(world: &Comm) -> Result<()> {
    let (rank, mut received) = (world.rank(), vec![9; 20]);
    assert_eq!(world.all_to_all_flat(&[rank; 3], &[0, 1, 2], &mut received)?, [rank; 3]);
    assert_eq!(received, Vec::from_iter((0..3).flat_map(|it| vec![it; rank])));
    assert_fails(
        world.all_to_all_flat(&[0; 3], &[rank, 1, 2], &mut received),
        ErrorKind::Length,
        &["add up to"],
    );
    Ok(())
}
