//! Any value that serde can serialise.

use std::collections::BTreeMap;

use hetero::mpi::{Any, Wire};
use hetero::{Comm, ErrorKind, Result};
use serde::{Deserialize, Serialize};

use crate::support::{assert_fails, on_both_wires};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Task {
    Stop,
    Run { name: String, inputs: BTreeMap<u8, Vec<f64>>, then: Option<Box<Task>> },
}

fn task(rank: usize) -> Task {
    let inputs = BTreeMap::from([(7, vec![0.1; 3000 * rank])]);
    Task::Run { name: format!("größe {rank}"), inputs, then: Some(Box::new(Task::Stop)) }
}

#[hetero::test(ranks = [1, 3])]
fn objects_travel_in_messages_and_collectives(world: &Comm) -> Result<()> {
    on_both_wires(world, |comm| {
        let (rank, last, all) =
            (comm.rank(), comm.size() - 1, Vec::from_iter((0..comm.size()).map(task)));
        assert_eq!(comm.broadcast_object(&task(rank), last)?, task(last));
        assert_eq!(comm.all_gather_object(&task(rank))?, all);
        assert_eq!(comm.gather_object(&task(rank), last)?, (rank == last).then_some(all));
        if rank == 1 {
            comm.send_object(&("borrowed", &[task(2)][..]), 0, 4)?;
        } else if rank == 0 && last > 0 {
            let (pair, status) = comm.recv_object_with_status::<(String, Vec<Task>)>(Any, Any)?;
            assert_eq!(
                (pair, status.source, status.tag),
                (("borrowed".into(), vec![task(2)]), Some(1), 4)
            );
        }
        Ok(())
    })
}

#[hetero::test(ranks = 1)]
fn a_wrong_or_damaged_object_is_an_error(world: &Comm) -> Result<()> {
    world.send_object(&7_u32, 0, 0)?;
    assert_fails(
        world.recv_object::<Task>(0, 0),
        ErrorKind::Mismatch,
        &["sent `u32`", "receives `Task`"],
    );
    world.send(&[1_u8], 0, 0)?;
    assert_fails(world.recv_object::<Task>(0, 0), ErrorKind::Mismatch, &["sent `u8`"]);

    // The typed wire lets any bytes through: here a right name, and then vast lengths and depths.
    let comm = world.duplicate()?;
    comm.set_wire(Wire::Typed);
    let vast = |kind: u8| [&b"\x66String"[..], &[kind], &[0x7f; 8]].concat();
    for bytes in [
        vec![],
        vast(0x7b),
        vast(0x9b),
        [&b"\x66String"[..], &[0xc1; 900]].concat(),
        b"\x66String\x80\0".into(),
    ] {
        let sent = [comm.isend(&bytes, 0, 0)?, comm.isend(&bytes, 0, 0)?];
        assert_fails(comm.recv_object::<String>(0, 0), ErrorKind::InvalidData, &[]);
        assert_fails(comm.recv_object::<Vec<String>>(0, 0), ErrorKind::InvalidData, &[]);
        hetero::mpi::wait_all(sent)?;
    }
    Ok(())
}
