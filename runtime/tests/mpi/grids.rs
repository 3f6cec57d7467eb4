//! Blocks and halos, held to one serial array.

use hetero::mpi::Block;
use hetero::{Comm, ErrorKind, Result};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::support::{Record, assert_fails, neighbours, on_both_wires, record};

/// For each cell of a block's vector, its index in the whole array, and whether the block owns it.
pub fn cells<const N: usize>(
    block: &Block<N>,
    shape: [usize; N],
    periodic: [bool; N],
) -> Vec<(Option<usize>, bool)> {
    let (padded, ghosts) = (block.shape_with_ghosts(), block.owned().start()[0]);
    let cell = |at: usize| {
        (0..N).fold((Some(0), true), |(index, is_owned), axis| {
            let local = (at / padded[axis + 1..].iter().product::<usize>() % padded[axis]) as isize
                - ghosts as isize;
            let (global, len) = (local + block.start()[axis] as isize, shape[axis] as isize);
            let index = index.filter(|_| periodic[axis] || (0..len).contains(&global));
            (
                index.map(|it| it * shape[axis] + global.rem_euclid(len) as usize),
                is_owned && (0..block.shape()[axis] as isize).contains(&local),
            )
        })
    };
    (0..block.len_with_ghosts()).map(cell).collect()
}

fn check<const N: usize>(comm: &Comm, random: &mut TestRng, largest: usize) -> Result<()> {
    let mut below = |limit: usize| random.next_u64() as usize % limit;
    let (periodic, ghosts, mut left) = ([(); N].map(|()| below(2) == 1), below(4), comm.size());
    let mut grid = [(); N].map(|()| {
        let ranks = (1..=left).filter(|it| left % it == 0).cycle().nth(below(4)).unwrap();
        left /= ranks;
        ranks
    });
    grid[below(N)] *= left;
    let shape = grid.map(|ranks| ranks * ghosts.max(1) + below(largest));
    let block = comm.cartesian_with(grid, periodic)?.block(shape, ghosts)?;
    assert_eq!(comm.all_reduce(block.owned().len(), hetero::ops::Sum)?, shape.iter().product());

    let (cells, mut halo) = (cells(&block, shape, periodic), block.halo::<Record>()?);
    for round in 1..3 {
        let value = |index: Option<usize>| index.map_or(Record::default(), |it| record(round, it));
        let mut vector = Vec::from_iter(
            cells.iter().map(|&(index, is_owned)| value(index.filter(|_| is_owned))),
        );
        let expected = Vec::from_iter(cells.iter().map(|it| value(it.0)));
        #[cfg(feature = "opencl")]
        if N == 2 {
            static DEVICE: std::sync::LazyLock<hetero::Device> =
                std::sync::LazyLock::new(|| hetero::Device::new().unwrap());
            let mut on_device = hetero::DeviceVec::from_slice(&DEVICE, &vector)?;
            halo.exchange(&mut on_device)?;
            assert!(on_device.to_vec()? == expected);
        }
        halo.exchange(&mut vector)?;
        assert!(vector == expected, "{shape:?} on {grid:?}, {periodic:?}, with {ghosts} ghosts");
    }
    Ok(())
}

#[hetero::test(ranks = [1, 2, 3, 4, 6], timeout = 180)]
fn ghosts_hold_the_cells_of_a_serial_array(world: &Comm) -> Result<()> {
    on_both_wires(world, |comm| {
        let random = &mut TestRng::from_seed(
            RngAlgorithm::ChaCha,
            &[comm.size() as u8 + comm.wire() as u8; 32],
        );
        (0..8).try_for_each(|_| {
            check::<1>(comm, random, 9)
                .and(check::<2>(comm, random, 9))
                .and(check::<3>(comm, random, 6))
        })?;
        check::<3>(comm, random, 50)
    })
}

#[hetero::test(ranks = 2)]
fn halos_meet_only_their_own_twins(world: &Comm) -> Result<()> {
    let (block, rank) = (world.cartesian([true])?.block([2], 1)?, world.rank());
    let (mut halos, mut vectors) =
        ([block.halo()?, block.halo()?], [[0, rank, 0], [0, 10 + rank, 0]]);
    let any = world.irecv([0_usize], hetero::mpi::Any, hetero::mpi::Any)?;
    // A round that is dropped changes nothing, and the ranks start the others in two orders.
    drop(halos[0].start(&[7; 3])?);
    halos.rotate_left(rank);
    vectors.rotate_left(rank);
    world.barrier()?;
    let [first, second] = &mut halos;
    let (mut first, second) = (first.start(&vectors[0])?, second.start(&vectors[1])?);
    while !first.test()? {}
    second.wait_into(&mut vectors[1])?;
    first.wait_into(&mut vectors[0])?;
    assert!(vectors.iter().all(|it| it[0] == it[1] ^ 1 && it[2] == it[0]), "{vectors:?}");
    world.send_value(5_usize, 1 - rank, 0)?;
    assert_eq!(any.wait()?, [5]);
    Ok(())
}

#[hetero::test(ranks = [1, 3])]
fn a_mesh_trades_by_lists_of_indices(world: &Comm) -> Result<()> {
    let ((before, after), rank) = (neighbours(world), world.rank());
    let mut halo =
        world.halo(&[(after, vec![2, 0, 1])], &[(before, vec![5, 3]), (before, vec![4])])?;
    let mut values = [10 * rank, 10 * rank + 1, 10 * rank + 2, 0, 0, 0, 99];
    halo.exchange(&mut values)?;
    assert_eq!(values[3..], [10 * before, 10 * before + 1, 10 * before + 2, 99]);
    assert_fails(halo.exchange(&mut [0; 5]), ErrorKind::Length, &["has 5 elements", "6 or more"]);

    let wrong = |received: &[usize]| {
        world.halo::<u8, _>(
            &[(after, &[0, 1][..])],
            &[(before, if rank == 0 { received } else { &[2, 3] })],
        )
    };
    assert_fails(wrong(&[2]), ErrorKind::Length, &["sends 2 elements to rank 0, which receives 1"]);
    assert_fails(wrong(&[2, 2]), ErrorKind::InvalidInput, &["index 2 is received twice"]);
    Ok(())
}

#[hetero::test(ranks = 3)]
fn a_grid_that_cannot_be_fails_on_every_rank(world: &Comm) -> Result<()> {
    let (ranks, rank) = (world.cartesian([false, true])?, world.rank());
    assert_eq!((ranks.shape(), ranks.coordinates()), ([3, 1], [rank, 0]));
    assert_eq!([[-1, 0], [0, 5]].map(|it| ranks.neighbour(it)), [rank.checked_sub(1), Some(rank)]);
    assert_fails(ranks.block([2, 9], 0), ErrorKind::Length, &["axis 0 has 2 cells for 3 ranks"]);
    assert_fails(ranks.block([9, 2], 3), ErrorKind::Length, &["axis 1", "each needs 3"]);
    assert_fails(ranks.block([9, usize::MAX], 1), ErrorKind::Length, &["too large"]);
    assert_fails(ranks.block([9, 9 + rank], 1), ErrorKind::Mismatch, &["differ in the array"]);
    assert_fails(world.cartesian([rank == 0]), ErrorKind::Mismatch, &["differ in the grid"]);
    assert_fails(
        world.cartesian_with([2, 2], [true; 2]),
        ErrorKind::InvalidInput,
        &["has 4 ranks"],
    );
    let block = ranks.block([9, 9], 1)?;
    let halo =
        if rank == 0 { block.halo::<u32>().map(drop) } else { block.halo::<f32>().map(drop) };
    assert_fails(halo, ErrorKind::Mismatch, &["`u32`", "`f32`"]);
    Ok(())
}
