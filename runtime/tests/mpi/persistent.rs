//! Persistent requests.

use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};

use hetero::mpi::{Any, start_all};
use hetero::{Comm, ErrorKind, Result};

use crate::support::{Record, assert_fails, neighbours, on_both_wires, record, records};

#[hetero::test(ranks = 1..=4)]
fn a_halo_has_fresh_values_each_round_and_an_untouched_edge(world: &Comm) -> Result<()> {
    on_both_wires(world, |comm| {
        let (rank, edge) = (comm.rank(), record(99, 99));
        let sides = [rank.checked_sub(1), Some(rank + 1).filter(|&it| it < comm.size())];
        let mut outboxes = sides.map(|side| comm.send_init([edge], side, 0).unwrap());
        let mut inboxes = sides.map(|side| comm.recv_init([edge], side, 0).unwrap());
        for round in 0..100 {
            outboxes.iter_mut().for_each(|it| it.buffer_mut()[0] = record(rank, round));
            let receiving = start_all(&mut inboxes)?;
            start_all(&mut outboxes)?.wait()?;
            receiving.wait()?;
            for (inbox, side) in inboxes.iter().zip(sides) {
                assert_eq!(inbox.buffer(), [side.map_or(edge, |side| record(side, round))]);
                assert_eq!(inbox.status().unwrap().source, side);
            }
        }
        Ok(())
    })
}

#[hetero::test(ranks = [1, 2])]
fn one_buffer_is_filled_while_the_other_is_in_flight(world: &Comm) -> Result<()> {
    const LEN: usize = 3000;
    on_both_wires(world, |comm| {
        let (left, right) = neighbours(comm);
        let blank = || vec![Record::default(); LEN];
        let mut outboxes = [comm.send_init(blank(), right, 0)?, comm.send_init(blank(), right, 0)?];
        let mut inbox = comm.recv_init(blank(), left, 0)?;
        for round in 0..6 {
            let outbox = &mut outboxes[round % 2];
            outbox.wait()?;
            outbox.buffer_mut().copy_from_slice(&records(comm.rank(), round..round + LEN));
            drop(outbox.start()?);
            if round > 0 {
                inbox.start()?.wait()?;
                assert_eq!(inbox.buffer(), records(left, round - 1..round - 1 + LEN));
            }
        }
        inbox.start()?.wait()?;
        outboxes.iter_mut().try_for_each(|outbox| outbox.wait().map(drop))
    })
}

#[hetero::test(ranks = 1)]
fn requests_with_one_peer_and_tag_start_in_order(world: &Comm) -> Result<()> {
    on_both_wires(world, |comm| {
        let mut requests = Vec::new();
        for number in 0..20_u32 {
            requests.extend([comm.send_init([number], 0, 0)?, comm.recv_init([0], Any, Any)?]);
        }
        start_all(&mut requests)?.wait()?;
        let received = requests.iter().skip(1).step_by(2).map(|it| it.buffer()[0]);
        assert!(received.eq(0..20));
        Ok(())
    })
}

#[hetero::test(ranks = 1)]
fn a_forgotten_round_keeps_the_buffer_out_of_reach(world: &Comm) -> Result<()> {
    on_both_wires(world, |comm| {
        let mut inbox = comm.recv_init([0_u64; 2], 0, 0)?;
        let mut outbox = comm.send_init([4_u64], 0, 0)?;
        let mut round = inbox.start()?;
        assert!(!round.test()?);
        #[expect(clippy::forget_non_drop, reason = "this must hold if a round ever gets a `Drop`")]
        mem::forget(round);

        assert_fails(inbox.start(), ErrorKind::InvalidInput, &["still under way"]);
        assert_fails(start_all([&mut outbox, &mut inbox]), ErrorKind::InvalidInput, &["start_all"]);
        assert!(catch_unwind(AssertUnwindSafe(|| inbox.buffer().len())).is_err());
        assert!(catch_unwind(AssertUnwindSafe(|| inbox.buffer_mut().len())).is_err());

        outbox.start()?.wait()?;
        assert_eq!((inbox.wait()?.len, inbox.buffer()), (1, &[4, 0][..]));

        drop(inbox.start()?);
        drop(inbox);
        assert_eq!(comm.send_recv(&[5_u64], 0, 0, 0)?, [5]);
        Ok(())
    })
}
