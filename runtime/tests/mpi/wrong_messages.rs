//! Bad arguments and bad messages are errors, and the communicator works afterwards.

use hetero::ErrorKind::{InvalidData, InvalidInput, Length};
use hetero::mpi::Any;
use hetero::{Comm, Datatype, Result};

use crate::support::{
    Record, TYPED, assert_clean, assert_fails, job, on_both_wires, on_wires_that_go_on, records,
};

#[hetero::test]
fn an_error_names_the_rank_the_call_the_line_and_the_values(world: &Comm) -> Result<()> {
    let (error, line) = (world.send(&[1_u8], 7, 0).unwrap_err(), line!());
    let place = format!("rank {}: send at {}:{line}", world.rank(), file!());
    assert_eq!(error.to_string(), place + ": there is no rank 7 in a communicator of size 2");

    assert_fails(world.recv::<u8>(usize::MAX, 0), InvalidInput, &["recv at", "no rank"]);
    assert_fails(world.irecv([0_u8], 2, 0), InvalidInput, &["irecv at", "no rank 2"]);
    assert_fails(world.send_init([0_u8], 2, 0), InvalidInput, &["send_init at", "no rank 2"]);
    assert_fails(world.broadcast_value(1, 2), InvalidInput, &["no rank 2"]);
    assert_fails(world.send_value(1, Any, 0), InvalidInput, &["cannot be sent to `Any`"]);
    assert_fails(world.send_value(1, 0, u32::MAX), InvalidInput, &["tag 4294967295"]);
    assert_fails(world.recv_value::<u8>(None, 0), Length, &["expected one `u8`", "nobody"]);

    let alone = world.split(world.rank())?;
    let names = ["rank 0: ", "rank 1 (rank 0 of this communicator): "];
    assert_fails(alone.recv::<u8>(1, 0), InvalidInput, &[names[world.rank()], "size 1"]);
    Ok(())
}

#[hetero::test]
fn a_message_that_is_too_long_leaves_the_buffer_alone(world: &Comm) -> Result<()> {
    on_both_wires(world, |comm| {
        for (len, room) in [(12, 8), (1, 0), (100_000, 8), (100_000, 1000)] {
            if comm.rank() == 0 {
                comm.send(&records(0, 0..len), 1, 3)?;
                comm.send(&vec![1_u64; len], 1, 3)?;
                continue;
            }
            let sizes = format!("sent {len} `Record`s with tag 3, but the buffer holds {room}");
            let mut padded = vec![Record::default(); room];
            assert_fails(comm.recv_into(&mut padded, 0, 3), Length, &[&sizes, "help: use `recv`"]);
            assert_eq!(padded, vec![Record::default(); room]);

            let mut plain = vec![0_u64; len];
            assert_fails(comm.recv_into(&mut plain[..room], 0, 3), Length, &["`u64`s"]);
            assert_eq!(plain, vec![0; len]);
        }
        comm.barrier()
    })
}

/// Open MPI would write all of such a message to a plain buffer, and past its end.
#[hetero::test]
fn a_message_that_is_too_long_stays_inside_a_requests_buffer(world: &Comm) -> Result<()> {
    const LONG: usize = 1 << 20;
    on_wires_that_go_on(world, |comm| {
        for (len, room) in [(9, 8), (LONG, 0), (LONG, 8), (10_001, 10_000), (LONG, 10_000)] {
            if comm.rank() == 0 {
                comm.send(&vec![1_u8; len], 1, 0)?;
                comm.send(&vec![1_u8; len], 1, 0)?;
                comm.send(&vec![2_u8; room], 1, 0)?;
                continue;
            }
            let holds = format!("the buffer holds {room}");
            assert_fails(comm.irecv(vec![0_u8; room], 0, 0)?.wait(), Length, &[&holds]);

            let mut buffer = vec![0_u8; LONG];
            buffer.truncate(room);
            let spare = buffer.spare_capacity_mut().as_ptr().cast::<u8>();
            let mut inbox = comm.recv_init(buffer, 0, 0)?;
            assert_fails(inbox.start()?.wait(), Length, &[&holds]);
            // SAFETY: the request keeps the vector, whose spare capacity was initialised.
            assert!(!unsafe { std::slice::from_raw_parts(spare, LONG - room) }.contains(&1));
            inbox.start()?.wait()?;
            assert_eq!(inbox.buffer(), vec![2; room]);
        }
        comm.barrier()
    })
}

#[hetero::datatype]
#[derive(Debug, PartialEq)]
#[repr(u8)]
enum Phase {
    Solid = 1,
    Liquid = 3,
}

/// Sends `sent` to this rank, and expects each kind of receive to refuse it as `T`s.
fn refuses<S: Datatype, T: Datatype + PartialEq + std::fmt::Debug>(
    comm: &Comm,
    sent: &[S],
    valid: T,
    kind: hetero::ErrorKind,
    phrase: &str,
) -> Result<()> {
    let _sending = (0..4).map(|_| comm.isend(sent, 0, 0)).collect::<Result<Vec<_>>>()?;
    let mut buffer = vec![valid; sent.len()];
    assert_fails(comm.recv::<T>(0, 0), kind, &[phrase]);
    assert_fails(comm.recv_into(&mut buffer, 0, 0), kind, &[phrase]);
    assert_fails(comm.irecv(buffer.clone(), 0, 0)?.wait(), kind, &[phrase]);
    let mut inbox = comm.recv_init(buffer.clone(), 0, 0)?;
    assert_fails(inbox.start()?.wait(), kind, &[phrase]);
    if kind == InvalidData {
        assert!(buffer.iter().chain(inbox.buffer()).all(|it| *it == valid));
    }
    Ok(())
}

/// The packed wire refuses another type whatever its bytes.
#[test]
fn bytes_that_are_no_value_are_refused() {
    assert_clean(&job(1, &TYPED, |world| {
        refuses(world, &[0_u8, 2], true, InvalidData, "element 1 is not a valid `bool`")?;
        refuses(world, &[0xd800_u32], 'a', InvalidData, "55296 is no value of `char`")?;
        refuses(world, &[3_u8, 2], Phase::Solid, InvalidData, "2 is no value of `Phase`")?;

        let mut long = vec![(1.5_f64, [1_u8, 3]); 2000];
        long[1999].1[1] = 0;
        refuses(world, &long, (0.0_f64, [Phase::Liquid; 2]), InvalidData, "element 1999")?;
        refuses(world, &[0_u8; 10], Record::default(), Length, "not a whole number of `Record`s")
    }));
}

#[test]
fn a_typed_broadcast_refuses_bytes_that_are_no_value() {
    assert_clean(&job(2, &TYPED, |world| {
        match world.rank() {
            0 => assert_eq!(world.broadcast_value(2_u8, 0)?, 2),
            _ => assert_fails(world.broadcast_value(true, 0), InvalidData, &["no value of `bool`"]),
        }
        Ok(())
    }));
}
