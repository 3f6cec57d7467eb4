//! Grids, and the order of launches.

use std::thread;

use hetero::vector::Uint3;
use hetero::{Device, DeviceVec, ErrorKind, Grid, Result};

use crate::refused;

#[hetero::kernels(source = "
    #define ALL(get) (uint3)(get(0), get(1), get(2))
    kernel void describe(global uint3 *out) {
        if (all(ALL(get_global_id) == ALL(get_global_offset))) {
            out[0] = ALL(get_global_size), out[1] = ALL(get_local_size), out[2] = ALL(get_global_id);
        }
    }
    kernel __attribute__((reqd_work_group_size(2, 3, 1))) void fixed(global uint3 *out) { describe(out); }
    kernel void mix_in(global uint *values, uint digit) {
        values[get_global_id(0)] = values[get_global_id(0)] * 10 + digit;
    }
")]
mod source {}

fn load() -> Result<(source::Kernels, DeviceVec<Uint3>)> {
    let device = Device::new()?;
    Ok((source::load(&device)?, DeviceVec::from_elem(&device, Uint3::default(), 3)?))
}

#[test]
fn grids_have_sizes_groups_and_offsets() -> Result<()> {
    let (kernels, mut out) = load()?;
    for (grid, expected) in [
        (Grid::new(6).group(3).offset(5), [[6, 1, 1], [3, 1, 1], [5, 0, 0]]),
        (Grid::new([4, 6]).group([4, 1]), [[4, 6, 1], [4, 1, 1], [0, 0, 0]]),
        (
            Grid::new([2, 4, 6]).group([1, 2, 3]).offset([7, 8, 9]),
            [[2, 4, 6], [1, 2, 3], [7, 8, 9]],
        ),
        // An empty grid leaves the last answer.
        (Grid::new([5, 0]).group([2, 2]), [[2, 4, 6], [1, 2, 3], [7, 8, 9]]),
    ] {
        unsafe { kernels.describe(grid, &mut out)? };
        assert_eq!(out.to_vec()?, expected.map(Uint3), "{grid:?}");
    }
    unsafe { kernels.fixed([4, 6], &mut out)? };
    assert_eq!(out.get(1)?, Uint3([2, 3, 1]));
    Ok(())
}

#[test]
fn a_grid_that_cannot_run_is_an_error_with_the_numbers() -> Result<()> {
    let (kernels, mut out) = load()?;
    for (grid, words) in [
        (Grid::new(10).group(4), ["[10, 1, 1]", "groups of [4, 1, 1]"]),
        (Grid::new(10).group(0), ["[10, 1, 1]", "groups of [0, 1, 1]"]),
        (Grid::new(1 << 20).group(1 << 20), ["[1048576, 1, 1]", "at most"]),
        (Grid::new([512, 512]).group([512, 512]), ["[512, 512, 1]", "at most"]),
        (Grid::new([4, 4]).group(2), ["[4, 4]", "group [2]"]),
        (Grid::new(4).offset([1, 1]), ["[4]", "offset [1, 1]"]),
        (Grid::new(4).offset(usize::MAX), ["[4]", "past `usize::MAX`"]),
        (Grid::new([1 << 40; 2]), ["1099511627776", "past `usize::MAX`"]),
    ] {
        refused(unsafe { kernels.describe(grid, &mut out) }, ErrorKind::InvalidInput, &words);
    }
    for (grid, words) in [
        (Grid::new([4, 6]).group([2, 2]), ["`source::fixed`", "requires [2, 3, 1]"]),
        (Grid::new(4), ["[4, 1, 1]", "groups of [2, 3, 1]"]),
    ] {
        refused(unsafe { kernels.fixed(grid, &mut out) }, ErrorKind::InvalidInput, &words);
    }
    Ok(())
}

#[test]
fn launches_run_in_order_at_every_length() -> Result<()> {
    let device = Device::new()?;
    let kernels = source::load(&device)?;
    for len in 0..=300 {
        let mut values = DeviceVec::from_elem(&device, 0, len)?;
        // One size of group, as a driver may compile the kernel again for each.
        let grid = Grid::new(len).group(1);
        (1..=3).try_for_each(|digit| unsafe { kernels.mix_in(grid, &mut values, digit) })?;
        assert_eq!(values.to_vec()?, vec![123; len]);
    }
    Ok(())
}

#[test]
fn eight_threads_launch_through_one_binding() -> Result<()> {
    let device = Device::new()?;
    let kernels = source::load(&device)?;
    let work = |digit: u32| -> Result<()> {
        for round in 0..50 {
            let (mut values, start) = (DeviceVec::from_elem(&device, 0, 65)?, round % 2);
            let mut part = values.slice_mut(start..start + 64);
            (0..4).try_for_each(|_| unsafe { kernels.mix_in(64, &mut part, digit) })?;
            assert_eq!(part.to_vec()?, [1111 * digit; 64]);
        }
        Ok(())
    };
    thread::scope(|scope| {
        let threads = [1, 2, 3, 4, 5, 6, 7, 8].map(|digit| scope.spawn(move || work(digit)));
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}
