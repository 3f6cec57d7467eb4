//! Streams, page-locked vectors and the device's own times.

use std::time::{Duration, Instant};

use hetero::ops::Sum;
use hetero::random::Random;
use hetero::{
    Buffer, BufferMut, Device, DeviceSliceMut, DeviceVec, ErrorKind, PinnedVec, Result, algo, op,
};

use crate::drivers::or_skip;

#[hetero::device_fn]
fn stirred(mut value: u32, rounds: u32) -> u32 {
    for _ in 0..rounds {
        value = (value ^ value >> 7).wrapping_mul(0x9e37_79b9);
    }
    value
}

/// llvmpipe's calls all wait, to learn whether it has cut a loop short.
fn queueing_device() -> Option<Device> {
    let device = Device::new().unwrap();
    (!device.info().name.starts_with("llvmpipe")).then_some(device).or_else(|| {
        eprintln!("skipped: this test needs a device whose calls return at once");
        None
    })
}

#[test]
fn random_calls_on_three_streams_give_what_they_give_in_order() -> Result<()> {
    const LEN: usize = 40_000;
    for seed in 0..4 {
        let (device, mut random) = (Device::new()?, Random::new(seed, 0));
        let mut model =
            Vec::from_iter((0..4).map(|_| Vec::from_iter((0..LEN).map(|_| random.u32()))));
        let mut vectors = model
            .iter()
            .map(|it| DeviceVec::from_slice(&device, it))
            .collect::<Result<Vec<_>>>()?;
        // This is still under way when the streams are made.
        algo::for_each(&mut vectors[0], op!(|x: u32| stirred(x, 300)))?;
        model[0].iter_mut().for_each(|x| *x = stirred(*x, 300));
        let streams = [device.stream()?, device.stream()?.stream()?, device];
        let mut pinned = streams
            .iter()
            .map(|it| PinnedVec::from_elem(it, 0, LEN))
            .collect::<Result<Vec<_>>>()?;
        let mut staged = vec![vec![0; LEN]; 3];

        for step in 0..150 {
            let [call, on, read, other] = [10, 3, 4, 3].map(|count| random.below(count) as usize);
            let (stream, written, value) = (&streams[on], (read + 1 + other) % 4, random.u32());
            let [from, to] = vectors.get_disjoint_mut([read, written]).unwrap();
            let [source, target] = model.get_disjoint_mut([read, written]).unwrap();
            match call {
                0 | 1 => {
                    let slowly = op!(|x: u32| stirred(x + value, value % 32));
                    algo::transform(from.on(stream)?, to, slowly)?;
                    algo::transform(&*source, target, slowly)?;
                }
                2 => {
                    algo::inclusive_scan(from.on(stream)?, to, Sum)?;
                    algo::inclusive_scan(&*source, target, Sum)?;
                }
                3 => {
                    algo::for_each(
                        &mut to.on_mut(stream)?,
                        op!(|x: u32| x ^ from[x as usize % LEN]),
                    )?;
                    target.iter_mut().for_each(|x| *x ^= source[*x as usize % LEN]);
                }
                4 => (*to, *target) = (DeviceVec::from_device(&from.on(stream)?)?, source.clone()),
                5 => pinned[on].download(from).map(|()| staged[on].clone_from(source))?,
                6 => pinned[on].upload(to).map(|()| target.clone_from(&staged[on]))?,
                7 => to.on_mut(stream)?.set(step, value).map(|()| target[step] = value)?,
                8 if value % 2 == 0 => {
                    to.on_mut(stream)?.with_slice_mut(|it| {
                        it.reverse();
                        Ok(())
                    })?;
                    target.reverse();
                }
                8 => assert!(
                    from.on(stream)?.with_slice(|it| Ok(it == *source))?,
                    "seed {seed}, step {step}"
                ),
                _ => assert!(pinned[on].as_slice()? == staged[on], "seed {seed}, step {step}"),
            }
        }
        for (vector, model) in vectors.iter().zip(model) {
            assert!(vector.to_vec()? == model, "seed {seed}");
        }
    }
    Ok(())
}

#[test]
fn a_stream_waits_for_all_threads_of_another() -> Result<()> {
    let Some(device) = queueing_device() else { return Ok(()) };
    let (other, mut values) = (device.stream()?, DeviceVec::from_elem(&device, 0_u32, 8)?);
    for round in 0..200 {
        let (low, high) = values.split_at_mut(4);
        std::thread::scope(|scope| {
            let stir = |mut half: DeviceSliceMut<u32>| {
                algo::tabulate(&mut half, op!(|_: usize| stirred(round, 5000)))
            };
            let threads = [low, high].map(|half| scope.spawn(move || stir(half)));
            threads.into_iter().try_for_each(|it| it.join().unwrap())
        })?;
        assert_eq!(values.on(&other)?.to_vec()?, [stirred(round, 5000); 8]);
    }
    Ok(())
}

#[test]
fn a_copy_ends_while_another_streams_kernel_runs() -> Result<()> {
    let Some(device) = queueing_device() else { return Ok(()) };
    let Some(()) = or_skip((device.info().compute_units > 1).then_some(()), "two cores") else {
        return Ok(());
    };
    let (mut slow, mut result) =
        (DeviceVec::from_slice(&device, &[1])?, PinnedVec::from_elem(&device, 0, 1)?);
    let (stream, values) = (device.stream()?, Vec::from_iter(0..1 << 16));
    let mut moved = DeviceVec::from_elem(&device, 0, values.len())?;
    let [mut up, mut down] =
        [PinnedVec::from_slice(&stream, &values)?, PinnedVec::from_elem(&stream, 0, values.len())?];
    // A busy machine needs a longer kernel. With one queue, none would be long enough.
    for rounds in [1 << 24, 1 << 27, 1 << 30] {
        algo::for_each(&mut slow, op!(|x: u32| stirred(x, rounds)))?;
        result.download(&slow)?;
        up.upload(&mut moved)?;
        down.download(&moved)?;
        assert_eq!(down.as_slice()?, values);
        if !result.is_ready() {
            assert_eq!(result.as_slice()?, slow.to_vec()?);
            assert!(result.is_ready());
            return Ok(());
        }
    }
    panic!("each copy waited for the kernel");
}

#[test]
fn a_copy_outlives_its_forgotten_or_dropped_vector() -> Result<()> {
    let device = Device::new()?;
    let mut values = DeviceVec::from_elem(&device, 0_u32, 1 << 20)?;
    for (value, end) in [(1, std::mem::forget as fn(PinnedVec<u32>)), (2, drop)] {
        let mut pinned = PinnedVec::from_elem(&device.stream()?, value, values.len())?;
        algo::for_each(&mut values, op!(|x: u32| stirred(x, 8)))?;
        pinned.upload(&mut values)?;
        end(pinned);
        drop(PinnedVec::from_elem(&device, 9_u32, values.len())?);
        assert_eq!(algo::count(&values, value)?, values.len());
    }
    Ok(())
}

#[test]
fn page_locked_vectors_of_odd_types_and_lengths() -> Result<()> {
    #[hetero::datatype]
    #[derive(Debug, PartialEq)]
    #[repr(align(8192))]
    struct Page(u8);

    let device = Device::new()?;
    let mut pages = PinnedVec::from_elem(&device, Page(1), 3)?;
    pages.as_mut_slice()?[1] = Page(2);
    let mut vector = DeviceVec::from_elem(&device, Page(0), 4)?;
    pages.upload(&mut vector.slice_mut(1..))?;
    pages.download(&vector.slice(..3))?;
    assert!(pages.as_slice()?.as_ptr().is_aligned() && pages.as_slice()? == [0, 1, 2].map(Page));

    assert_eq!(pages.upload(&mut vector).unwrap_err().kind(), ErrorKind::Length);
    let foreign = DeviceVec::from_elem(&Device::new()?, Page(0), 3)?;
    assert_eq!(pages.download(&foreign).unwrap_err().kind(), ErrorKind::InvalidInput);
    assert_eq!(foreign.on(&device).unwrap_err().kind(), ErrorKind::InvalidInput);
    assert_eq!(
        PinnedVec::from_elem(&device, 0_u64, usize::MAX).unwrap_err().kind(),
        ErrorKind::Length
    );

    let mut units = PinnedVec::from_elem(&device, (), 5)?;
    units.download(&DeviceVec::from_elem(&device, (), 5)?)?;
    assert_eq!(
        (units.as_slice()?.len(), PinnedVec::<u8>::from_slice(&device, &[])?.as_slice()?.len()),
        (5, 0)
    );
    Ok(())
}

#[test]
fn a_copy_goes_between_two_devices() -> Result<()> {
    let (one, other) = (Device::new()?, Device::new()?);
    let (from, mut to) =
        (DeviceVec::from_slice(&one, &[1, 2, 3])?, DeviceVec::from_elem(&other, 0, 4)?);
    algo::copy(&from, &mut to.slice_mut(1..))?;
    assert_eq!(to.to_vec()?, [0, 1, 2, 3]);
    let mut twice = DeviceVec::from_elem(&other, 0, 3)?;
    let pairs = algo::map(algo::reversed(&from), op!(|x: i32| (x, 2 * x)));
    algo::copy(pairs, &mut (&mut to.slice_mut(..3), &mut twice))?;
    assert_eq!((to.to_vec()?, twice.to_vec()?), (vec![3, 2, 1, 3], vec![6, 4, 2]));
    Ok(())
}

#[test]
fn a_timer_counts_the_commands_inside_it_and_nothing_else() -> Result<()> {
    let Some(device) = queueing_device() else { return Ok(()) };
    let (stream, other) = (device.stream()?, Device::new()?);
    let (mut own, mut foreign) =
        (DeviceVec::from_elem(&stream, 1, 1)?, DeviceVec::from_elem(&other, 1, 1)?);
    let stir =
        |vector: &mut DeviceVec<u32>| algo::for_each(vector, op!(|x: u32| stirred(x, 1 << 18)));

    stir(&mut own)?;
    let elsewhere = || std::thread::scope(|it| it.spawn(|| stir(&mut own)).join().unwrap());
    assert_eq!(device.time(elsewhere)?, Duration::ZERO);

    let (start, mut inner) = (Instant::now(), Duration::ZERO);
    let outer = device.time(|| device.time(|| stir(&mut own)).map(|time| inner = time))?;
    assert!(
        !inner.is_zero() && outer == inner && outer < start.elapsed(),
        "{inner:?} in {outer:?}"
    );
    assert_eq!(own.get(0)?, stirred(1, 3 << 18));

    let both = device.time(|| (0..1500).try_for_each(|value| own.set(0, value)))?;
    assert!(!both.is_zero() && own.get(0)? == 1499);
    assert_eq!(device.time(|| own.get(1)).unwrap_err().kind(), ErrorKind::Length);
    assert!(!other.time(|| stir(&mut foreign))?.is_zero());
    Ok(())
}
