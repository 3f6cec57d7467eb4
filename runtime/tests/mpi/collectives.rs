//! Collectives that move data.

use std::thread;
use std::time::Duration;

use hetero::{Comm, Result};

use crate::support::{Record, on_both_wires, record, records};

/// What `from` has for `to`: lengths differ, and some are zero.
fn part(from: usize, to: usize, scale: usize) -> Vec<Record> {
    records(from, to..to + (from + 2 * to) % 3 * scale)
}

#[hetero::test]
fn no_rank_leaves_a_barrier_before_all_have_come(world: &Comm) -> Result<()> {
    let mut note = world.irecv([0_u8], 1 - world.rank(), 0)?;
    if world.rank() == 0 {
        thread::sleep(Duration::from_millis(100));
        assert!(!note.test()?);
    }
    world.barrier()?;
    world.send_value(1_u8, 1 - world.rank(), 0)?;
    note.wait().map(drop)
}

#[hetero::test(ranks = 1..=4)]
fn values_are_broadcast_gathered_and_scattered(world: &Comm) -> Result<()> {
    on_both_wires(world, |comm| {
        let (rank, root) = (comm.rank(), comm.size() - 1);
        let everyone: Vec<_> = (0..comm.size()).map(|it| record(it, 5)).collect();
        assert_eq!(comm.broadcast_value(everyone[rank], root)?, everyone[root]);
        assert_eq!(comm.all_gather_value(everyone[rank])?, everyone);
        let at_root = (rank == root).then(|| everyone.clone());
        assert_eq!(comm.gather_value(everyone[rank], root)?, at_root);
        assert_eq!(comm.scatter_value(&at_root.unwrap_or_default(), root)?, everyone[rank]);

        let large = |rank: usize| [rank as u64; 1000];
        assert_eq!(comm.broadcast_value(large(rank), root)?, large(root));
        assert!(comm.all_gather_value(large(rank))?.into_iter().eq((0..comm.size()).map(large)));
        Ok(())
    })
}

#[hetero::test(ranks = 1..=4)]
fn buffers_whose_lengths_differ_are_moved(world: &Comm) -> Result<()> {
    on_both_wires(world, |comm| {
        let (rank, ranks) = (comm.rank(), 0..comm.size());
        for (scale, root) in [(0, 0), (1, comm.size() - 1), (2000, comm.size() / 2)] {
            let ours: Vec<_> = ranks.clone().map(|to| part(rank, to, scale)).collect();
            let from_all = |to| Vec::from_iter(ranks.clone().map(|from| part(from, to, scale)));
            let (data, joined) = (part(rank, 1, scale), from_all(1).concat());

            assert_eq!(comm.broadcast(&data, root)?, part(root, 1, scale));
            assert_eq!(comm.all_gather(&data)?, joined);
            assert_eq!(comm.gather(&data, root)?, (rank == root).then_some(joined));
            assert_eq!(comm.scatter(&ours, root)?, part(root, rank, scale));
            assert_eq!(comm.all_to_all(&ours)?, from_all(rank));

            let mut buffer = records(rank, 0..scale);
            comm.broadcast_into(&mut buffer, root)?;
            assert_eq!(buffer, records(root, 0..scale));
        }
        let pairs: Vec<_> = ranks.flat_map(|it| records(it, 0..2)).collect();
        assert_eq!(comm.all_gather(&records(rank, 0..2))?, pairs);
        assert_eq!(comm.gather(&records(rank, 0..2), 0)?, (rank == 0).then_some(pairs));
        Ok(())
    })
}

/// An empty slice of bytes has the address 1, which is Open MPI's `MPI_IN_PLACE`.
#[hetero::test(ranks = [1, 2])]
fn empty_buffers_of_bytes_are_moved(world: &Comm) -> Result<()> {
    on_both_wires(world, |comm| {
        let (mut none, parts) = (Vec::<u8>::new(), vec![Vec::<u8>::new(); comm.size()]);
        assert_eq!(comm.broadcast(&none, 0)?, none);
        assert_eq!(comm.all_gather(&none)?, none);
        assert_eq!(comm.gather(&none, 0)?.unwrap_or_default(), none);
        assert_eq!(comm.scatter(&parts, 0)?, none);
        assert_eq!(comm.all_to_all(&parts)?, parts);
        assert_eq!(comm.all_gather(&vec![9_u8; comm.rank()])?, vec![9; (0..comm.size()).sum()]);
        comm.broadcast_into(&mut none, 0)
    })
}

/// A call's path depends on its own length and on the length of the call before it.
#[hetero::test(ranks = 1..=4)]
fn equal_shares_are_swapped_whatever_came_before(world: &Comm) -> Result<()> {
    on_both_wires(world, |comm| {
        let (rank, ranks) = (comm.rank(), 0..comm.size());
        for share in [2, 2, 1, 0, 3, 30_000 / comm.size(), 3] {
            let shares = |from, to| records(from, to * share..(to + 1) * share);
            let sent: Vec<_> = ranks.clone().flat_map(|to| shares(rank, to)).collect();
            let expected: Vec<_> = ranks.clone().flat_map(|from| shares(from, rank)).collect();
            let mut received = vec![Record::default(); sent.len()];
            comm.all_to_all_into(&sent, &mut received)?;
            assert_eq!(received, expected);

            let ids = |all: &[Record]| Vec::from_iter(all.iter().map(|it| it.id));
            let mut received = vec![0; sent.len()];
            comm.all_to_all_into(&ids(&sent), &mut received)?;
            assert_eq!(received, ids(&expected));
        }
        Ok(())
    })
}

#[hetero::test(ranks = 1..=4)]
fn each_element_goes_to_the_rank_that_a_closure_names(world: &Comm) -> Result<()> {
    on_both_wires(world, |comm| {
        let held = |rank| records(rank, 0..(rank + 1) % 3 * 500);
        let all: Vec<_> = (0..comm.size()).flat_map(held).collect();
        for spread in [1, comm.size()] {
            let owner = |it: &Record| (it.id as usize * 7 + it.origin as usize) % spread;
            let expected = all.iter().copied().filter(|it| owner(it) == comm.rank());
            assert_eq!(comm.route(&held(comm.rank()), owner)?, expected.collect::<Vec<_>>());
        }
        Ok(())
    })
}
