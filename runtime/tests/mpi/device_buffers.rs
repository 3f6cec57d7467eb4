//! Device vectors and slices in blocking calls.

use hetero::ops::Sum;
use hetero::{Comm, Device, DeviceVec, ErrorKind, Result};

use crate::support::{Record, assert_fails, neighbours, on_both_wires, records};

#[hetero::test(ranks = [1, 2])]
fn device_vectors_and_slices_are_buffers(world: &Comm) -> Result<()> {
    let device = Device::new()?;
    on_both_wires(world, |comm| {
        let (rank, size, (left, right)) = (comm.rank(), comm.size(), neighbours(comm));
        let ours = DeviceVec::from_slice(&device, &records(rank, 0..1000))?;
        assert_eq!(comm.send_recv(&ours, right, left, 0)?, records(left, 0..1000));
        assert_eq!(comm.all_gather(&DeviceVec::<Record>::new(&device))?, []);
        let seconds: Vec<_> = (0..size).flat_map(|rank| records(rank, 1..2)).collect();
        assert_eq!(comm.all_gather(&ours.slice(1..2))?, seconds);

        // Two parts of one vector, as in a halo exchange. A short message leaves the rest alone.
        let mut grid = ours.try_clone()?;
        let (mut halo, inside) = grid.split_at_mut(10);
        assert_eq!(comm.send_recv_into(&inside.slice(..4), right, &mut halo, left, 0)?.len, 4);
        let too_long = comm.send_recv_into(&inside, right, &mut halo, left, 0);
        assert_fails(too_long, ErrorKind::Length, &["990 `Record`s", "holds 10"]);
        assert_eq!(grid.to_vec()?, [records(left, 10..14), records(rank, 4..1000)].concat());

        let mut counts = DeviceVec::from_slice(&device, &[1, 2, rank])?;
        comm.all_reduce_each(&mut counts.slice_mut(..2), Sum)?;
        comm.broadcast_into(&mut counts, size - 1)?;
        assert_eq!(counts.to_vec()?, [size, 2 * size, size - 1]);
        Ok(())
    })
}

#[hetero::test(ranks = 2)]
fn requests_files_and_flat_parts_take_device_vectors(world: &Comm) -> Result<()> {
    let (rank, other) = (world.rank(), 1 - world.rank());
    let own = DeviceVec::from_slice(&Device::new()?, &[rank, 10, 11])?;
    let mut received = own.try_clone()?;
    let sent = world.isend(own.slice(..1), other, 0)?;
    world.irecv([0; 2], other, 0)?.wait_into(&mut received.slice_mut(1..))?;
    assert_eq!((sent.wait()?, received.to_vec()?), (vec![rank], vec![rank, other, 11]));

    world.all_to_all_flat(&own, &[1, 2], &mut received)?;
    assert_eq!(received.to_vec()?, [vec![0, 1], vec![10, 11, 10, 11]][rank]);

    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/from_a_device.npy");
    let (block, mut loaded) = (world.cartesian([false])?.block([2], 1)?, own.try_clone()?);
    block.save(path, &DeviceVec::from_elem(own.device(), 7 + rank, 3)?)?;
    block.load_into(path, &mut loaded)?;
    assert_eq!(loaded.to_vec()?, [rank, 7 + rank, 11]);
    Ok(())
}
