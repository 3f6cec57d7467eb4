//! Names, templates, variables, shared memory and grids.

use hetero::ErrorKind::{InvalidInput, Length};
use hetero::{Device, DeviceVec, Grid, Local, algo};

use crate::support::{assert_fails, on_cuda};

#[hetero::kernels(
    "tests/cuda/kernels/launches.cu",
    define(THREADS = 128),
    instances(
        reverse = "reverse<short>",
        sum = "sum<int, THREADS>",
        sum_doubles = "sum<double, 32>"
    )
)]
mod source {}

#[test]
fn variables_are_slices_and_each_load_has_its_own() {
    on_cuda(|device| {
        let (mut kernels, mut other) = (source::load(device)?, source::load(device)?);
        let from = DeviceVec::from_slice(device, &[9.0, 1.0, 2.0, 3.0, 4.0])?;
        let mut to = DeviceVec::from_elem(device, 0.0, 6)?;
        kernels.weights().copy_from_slice(&[100.0, 10.0, 1.0])?;
        // SAFETY: both slices have the four elements that the kernel is told of.
        unsafe { kernels.smooth(32, &from.slice(1..), &mut to.slice_mut(2..), 4)? };
        algo::fill(&mut kernels.weights(), 0.0)?;
        assert_eq!(to.to_vec()?, [0.0, 0.0, 0.0, 123.0, 234.0, 0.0]);
        assert_eq!([kernels.launches().get(0)?, other.launches().get(0)?], [101, 100]);
        assert_fails(kernels.weights().copy_from_slice(&[0.0; 4]), Length, &["4", "3"]);
        Ok(())
    });
}

#[test]
fn namesakes_get_a_method_each() {
    on_cuda(|device| {
        let (kernels, mut to) = (source::load(device)?, DeviceVec::from_elem(device, 0, 4)?);
        // SAFETY: each kernel writes one element.
        unsafe {
            kernels.shapes_mark(1, &mut to)?;
            kernels.shapes_inner_mark(1, &mut to.slice_mut(1..))?;
            kernels.put(1, &mut to.slice_mut(2..), 3)?;
            kernels.put_(1, &mut to.slice_mut(3..), 4.0)?;
        }
        assert_eq!(to.to_vec()?, [1, 2, 3, -4]);
        Ok(())
    });
}

#[test]
fn instances_of_a_template_use_warps_and_atomics() {
    on_cuda(|device| {
        let (kernels, grid) = (source::load(device)?, Grid::new(1024));
        let (ints, mut total) =
            (DeviceVec::from_iter(device, 0..1024)?, DeviceVec::from_elem(device, 0, 1)?);
        let (halves, mut sum) =
            (DeviceVec::from_elem(device, 0.5, 1024)?, DeviceVec::from_elem(device, 0.0, 1)?);
        let mut told = DeviceVec::from_elem(device, Default::default(), 64)?;
        // SAFETY: there is one thread for each element, in blocks of each instance's size.
        unsafe {
            kernels.sum(grid.group(source::THREADS), &ints, &mut total)?;
            kernels.sum_doubles(grid.group(32), &halves, &mut sum)?;
            kernels.tiles(Grid::new(64).group(64), &mut told)?;
        }
        assert_eq!((total.get(0)?, sum.get(0)?), (523_776, 512.0));
        assert_eq!(
            [told.get(41)?.0, told.get(46)?.0],
            [[0b10_0100, 42, 41, 44], [0b10_0100, 42, 43, 46]]
        );
        Ok(())
    });
}

#[test]
fn dynamic_shared_memory_goes_up_to_the_cards_limit() {
    on_cuda(|device| {
        let kernels = source::load(device)?;
        let reverse = |len: i16, room: usize| {
            let mut values = DeviceVec::from_iter(device, 0..len)?;
            // SAFETY: the one block has room for all elements.
            unsafe {
                kernels.reverse(
                    Grid::new(96).group(96),
                    &mut values,
                    len.into(),
                    Local::<i16>::new(room),
                )?;
            }
            assert!(values.to_vec()?.into_iter().eq((0..len).rev()));
            Ok(())
        };
        // The second is past the 48 KiB that a kernel has without asking.
        reverse(100, 100).and(reverse(30_000, 30_000))?;
        assert_fails(reverse(1, 1 << 20), InvalidInput, &["`source::reverse`", "2097152 bytes"]);
        Ok(())
    });
}

#[test]
fn a_grid_counts_threads_and_keeps_within_the_limits() {
    on_cuda(|device| {
        let (kernels, mut sizes) =
            (source::load(device)?, DeviceVec::from_elem(device, Default::default(), 2)?);
        let mut measure = |grid: Grid| {
            // SAFETY: all threads write the same two elements.
            unsafe { kernels.measure(grid, &mut sizes)? };
            Ok(Vec::from_iter(sizes.to_vec()?.iter().map(|it| [it.x, it.y, it.z])))
        };
        assert_eq!(measure(Grid::new([8, 6, 4]).group([4, 2, 2]))?, [[2, 3, 2], [4, 2, 2]]);
        assert_eq!(measure(1000.into())?, [[20, 1, 1], [50, 1, 1]]);
        assert_eq!(measure([67, 5].into())?, [[67, 1, 1], [1, 5, 1]]);
        assert_fails(measure(Grid::new(128).group(128)), InvalidInput, &["at most 64 items"]);
        assert_fails(measure(Grid::new([1, 1 << 16]).group([1, 1])), InvalidInput, &["65535"]);
        assert_fails(measure(Grid::new(1 << 31).group(1)), InvalidInput, &["2147483647"]);
        assert_fails(measure(Grid::new(4).offset(1)), InvalidInput, &["no offset"]);

        let mut foreign = DeviceVec::from_elem(&Device::select("cuda")?, 0, 1)?;
        // SAFETY: one thread would write one element.
        assert_fails(
            unsafe { kernels.put(1, &mut foreign, 0) },
            InvalidInput,
            &["`to`", "another `Device`"],
        );
        Ok(())
    });
}
