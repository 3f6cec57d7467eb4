//! Pointer parameters: vectors, slices at any offset, null, aliases and local memory.

use hetero::{Device, DeviceVec, ErrorKind, Grid, Local, Result};

use crate::refused;

#[hetero::kernels("tests/kernels/buffers.cl")]
mod source {}

fn load() -> Result<(source::Kernels, Device)> {
    let device = Device::new()?;
    Ok((source::load(&device)?, device))
}

#[test]
fn slices_start_at_any_element() -> Result<()> {
    let (kernels, device) = load()?;
    let numbers = DeviceVec::from_iter(&device, 0..100)?;
    for (left, right, to) in [(0, 0, 0), (1, 0, 0), (0, 33, 0), (0, 0, 7), (32, 3, 95)] {
        let mut sums = DeviceVec::from_elem(&device, -1, 100)?;
        let (a, b) = (numbers.slice(left..), numbers.slice(right..));
        unsafe { kernels.add(5, &a, &b, &mut sums.slice_mut(to..to + 5))? };
        let mut expected = vec![-1; 100];
        (0..5).for_each(|i| expected[to + i] = (left + right + 2 * i) as i32);
        assert_eq!(sums.to_vec()?, expected);
    }
    Ok(())
}

#[test]
fn slices_work_with_local_memory_and_barriers() -> Result<()> {
    let (kernels, device) = load()?;
    for start in [0, 1] {
        let mut all = DeviceVec::from_iter(&device, (1 - start as i8..).take(start + 8))?;
        let mut sums = DeviceVec::from_elem(&device, 0, 2)?;
        unsafe { kernels.reverse(8, &mut all.slice_mut(start..), Local::new(4), &mut sums)? };
        assert_eq!(all.to_vec()?[start..], [4, 3, 2, 1, 8, 7, 6, 5]);
        assert_eq!(sums.to_vec()?, [10, 26]);
    }
    Ok(())
}

/// The driver runs several groups at once.
#[test]
fn each_group_has_local_variables_of_its_own() -> Result<()> {
    const LEN: usize = 1 << 12;
    let (kernels, device) = load()?;
    let grid = Grid::new(LEN).group(4);
    for start in [0, 1] {
        let mut all = DeviceVec::from_elem(&device, 0, start + LEN)?;
        unsafe { kernels.tally(grid, &mut all.slice_mut(start..))? };
        unsafe { kernels.tally_again(grid, &mut all.slice_mut(start..))? };
        unsafe { kernels.step(grid, &mut all.slice_mut(start..))? };
        assert!(all.to_vec()?[start..].iter().all(|&it| it == 3 * 4 * 200), "from {start}");
    }
    Ok(())
}

#[test]
fn one_buffer_is_passed_twice_or_in_two_parts() -> Result<()> {
    let (kernels, device) = load()?;
    let mut values = DeviceVec::from_slice(&device, &[1, 2, 3, 4])?;
    let [from, mut to] = values.aliased();
    unsafe { kernels.shift(1, &from, &mut to, 4)? };
    assert_eq!(values.to_vec()?, [2, 3, 4, 4]);
    let (from, mut to) = values.split_at_mut(2);
    unsafe { kernels.shift(1, &from, &mut to, 2)? };
    assert_eq!(values.to_vec()?, [2, 3, 3, 4]);
    Ok(())
}

#[test]
fn an_empty_vector_is_a_null_pointer() -> Result<()> {
    let (kernels, device) = load()?;
    let (mut empty, mut results) = (DeviceVec::new(&device), DeviceVec::from_elem(&device, 0, 2)?);
    let seven = DeviceVec::from_elem(&device, 7, 1)?;
    unsafe { kernels.or_default(1, &seven, &mut empty, &mut results)? };
    unsafe { kernels.or_default(1, &seven.slice(1..), &mut empty, &mut results.slice_mut(1..))? };
    assert_eq!(results.to_vec()?, [7, -1]);
    unsafe { kernels.add(empty.len(), &seven, &seven, &mut empty) }
}

#[test]
fn volatile_void_and_array_pointers() -> Result<()> {
    let (kernels, device) = load()?;
    let mut counter = DeviceVec::from_elem(&device, 0, 1)?;
    unsafe { kernels.count([10, 3], &mut counter)? };
    assert_eq!(counter.get(0)?, 30);

    let mut bytes = DeviceVec::from_elem(&device, 0_u8, 4)?;
    unsafe { kernels.copy_bytes(4, &counter, &mut bytes, Local::<u32>::new(1))? };
    assert_eq!(bytes.to_vec()?, 30_u32.to_ne_bytes());

    let matrices = DeviceVec::from_slice(&device, &[[[0.0; 2]; 2], [[1.0, 2.0], [3.0, 4.0]]])?;
    let mut sums = DeviceVec::from_elem(&device, 0.0, 1)?;
    unsafe { kernels.traces(1, &matrices.slice(1..), &mut sums)? };
    assert_eq!(sums.get(0)?, 5.0);
    Ok(())
}

#[test]
fn an_upload_does_not_see_later_changes_to_its_source() -> Result<()> {
    let (kernels, device) = load()?;
    let mut host = vec![1; 4096];
    let (ones, mut sums) = (DeviceVec::from_slice(&device, &host)?, DeviceVec::new(&device));
    host.fill(9);
    sums.extend_from_slice(&host)?;
    drop(host);
    unsafe { kernels.add(4096, &ones, &ones, &mut sums)? };
    drop((ones, kernels));
    assert_eq!(sums.to_vec()?, [2; 4096]);
    Ok(())
}

#[test]
fn foreign_buffers_and_too_much_local_memory_are_errors() -> Result<()> {
    let (kernels, device) = load()?;
    let ours = DeviceVec::from_elem(&device, 0, 1)?;
    let mut theirs = DeviceVec::from_elem(&Device::new()?, 0, 1)?;
    let launched = unsafe { kernels.add(1, &ours, &ours, &mut theirs) };
    refused(launched, ErrorKind::InvalidInput, &["`source::add`", "`sums`", "another `Device`"]);

    for (len, bytes) in [(1 << 30, 1 << 32), (usize::MAX, usize::MAX)] {
        let (mut to, room) = (ours.try_clone()?, Local::<f32>::new(len));
        let launched = unsafe { kernels.copy_bytes(1, &ours, &mut to, room) };
        refused(launched, ErrorKind::InvalidInput, &[&format!("{bytes} bytes of local memory")]);
    }
    Ok(())
}
