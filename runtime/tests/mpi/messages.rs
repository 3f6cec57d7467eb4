//! Blocking messages.

use hetero::mpi::Any;
use hetero::{Comm, Result};

use crate::support::{Record, neighbours, on_both_wires, record, records};

#[hetero::test(ranks = 1..=4)]
fn a_ring_passes_lengths_that_the_receiver_does_not_know(world: &Comm) -> Result<()> {
    on_both_wires(world, |comm| {
        let (left, right) = neighbours(comm);
        for len in [0, 1, 50_000] {
            let sent = records(comm.rank(), 0..len + len.min(1) * comm.rank());
            let received = comm.send_recv(&sent, right, left, 0)?;
            assert_eq!(received, records(left, 0..len + len.min(1) * left));
        }
        Ok(())
    })
}

#[hetero::test]
fn slices_vectors_arrays_and_values_are_sent(world: &Comm) -> Result<()> {
    on_both_wires(world, |comm| {
        let sent = records(0, 0..3);
        if comm.rank() == 0 {
            comm.send(&sent, 1, 1)?;
            comm.send(&sent[1..], 1, 2)?;
            comm.send(&[sent[2]], 1, 3)?;
            comm.send(&sent.clone().into_boxed_slice(), 1, 4)?;
            return comm.send_value(sent[1], 1, 5);
        }
        assert_eq!(comm.recv::<Record>(0, 1)?, sent);
        let mut array = [Record::default(); 3];
        assert_eq!(comm.recv_into(&mut array, 0, 2)?.len, 2);
        assert_eq!(array, [sent[1], sent[2], Record::default()]);
        assert_eq!(comm.recv_value::<Record>(0, 3)?, sent[2]);
        assert_eq!(comm.recv_value::<[Record; 3]>(0, 4)?, *sent);
        assert_eq!(comm.recv::<Record>(0, 5)?, [sent[1]]);
        Ok(())
    })
}

/// Short and long receives take different paths, which meet at 4096 bytes.
#[hetero::test]
fn every_length_around_the_short_path_fits_its_buffer(world: &Comm) -> Result<()> {
    on_both_wires(world, |comm| {
        let me = comm.rank();
        for room in [0, 1, 3967, 3968, 3969, 4095, 4096, 4097, 70_000] {
            for len in [room / 2, room] {
                let sent: Vec<_> = (0..len).map(|it| (it % 251) as u8).collect();
                let mut buffer = vec![255; room];
                assert_eq!(comm.send_recv_into(&sent, me, &mut buffer, me, 0)?.len, len);
                assert_eq!(buffer, [sent.clone(), vec![255; room - len]].concat());

                let receiving = comm.irecv(buffer, 1 - me, 1)?;
                comm.send(&sent, 1 - me, 1)?;
                assert_eq!(receiving.wait()?, sent);
            }
        }
        Ok(())
    })
}

#[hetero::test(ranks = [2, 4])]
fn any_source_and_any_tag_come_with_a_status(world: &Comm) -> Result<()> {
    on_both_wires(world, |comm| {
        if comm.rank() > 0 {
            return comm.send(&records(comm.rank(), 0..comm.rank()), 0, 100 + comm.rank() as u32);
        }
        let mut sources = Vec::new();
        for _ in 1..comm.size() {
            let (received, status) = comm.recv_with_status::<Record>(Any, Any)?;
            let source = status.source.unwrap();
            assert_eq!((status.tag, status.len), (100 + source as u32, source));
            assert_eq!(received, records(source, 0..source));
            sources.push(source);
        }
        sources.sort();
        assert_eq!(sources, Vec::from_iter(1..comm.size()));
        Ok(())
    })
}

#[hetero::test(ranks = 1)]
fn a_probe_describes_a_message_and_leaves_it(world: &Comm) -> Result<()> {
    on_both_wires(world, |comm| {
        assert_eq!(comm.try_probe::<Record>(Any, Any)?, None);
        let sending = comm.isend(records(0, 0..7), 0, 9)?;
        let status = comm.probe::<Record>(Any, Any)?;
        assert_eq!((status.source, status.tag, status.len), (Some(0), 9, 7));
        assert_eq!(comm.try_probe::<Record>(0, 9)?, Some(status));
        assert_eq!(comm.try_probe::<Record>(0, 8)?, None);
        assert_eq!(comm.recv::<Record>(0, 9)?, sending.wait()?);
        Ok(())
    })
}

#[hetero::test(ranks = [1, 3])]
fn the_ends_of_a_line_talk_to_nobody(world: &Comm) -> Result<()> {
    on_both_wires(world, |comm| {
        let left = comm.rank().checked_sub(1);
        let right = Some(comm.rank() + 1).filter(|&rank| rank < comm.size());
        let mut halo = [record(99, 0)];
        let status = comm.send_recv_into(&[record(comm.rank(), 0)], right, &mut halo, left, 0)?;
        assert_eq!((status.source, halo), (left, [record(left.unwrap_or(99), 0)]));

        comm.send(&halo, None, 0)?;
        assert_eq!(comm.recv::<Record>(None, 0)?, []);
        assert_eq!(comm.probe::<Record>(None, 0)?.source, None);
        assert_eq!(comm.irecv(halo, None, 0)?.wait()?, halo);
        Ok(())
    })
}

#[hetero::test(ranks = [1, 4])]
fn split_and_duplicated_communicators_keep_their_messages_apart(world: &Comm) -> Result<()> {
    let (rank, size) = (world.rank(), world.size());
    let half = world.split(rank % 2)?;
    assert_eq!((half.rank(), half.wire()), (rank / 2, world.wire()));
    assert_eq!(half.all_gather_value(rank)?, Vec::from_iter((rank % 2..size).step_by(2)));
    assert_eq!(world.split_by_host()?.all_gather_value(rank)?, Vec::from_iter(0..size));

    let twin = world.duplicate()?;
    let sending = [world.isend([1_u8], rank, 0)?, twin.isend([2_u8], rank, 0)?];
    assert_eq!([twin.recv_value::<u8>(Any, 0)?, world.recv_value(Any, 0)?], [2, 1]);
    hetero::mpi::wait_all(sending).map(drop)
}
