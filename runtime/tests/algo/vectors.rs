//! `DeviceVec` behaves as `Vec` does.

use hetero::{DeviceVec, ErrorKind};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{DEVICE, Element, Padded, random};

proptest! {
    #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_edits_match_those_of_a_vec(edits in prop::collection::vec((0..19, 0..40_usize, any::<u64>()), 0..40)) {
        let (mut host, mut device) = (Vec::new(), DeviceVec::new(&DEVICE));
        for (edit, at, bits) in edits {
            let (value, inside) = (Padded::from_bits(bits), at % host.len().max(1));
            match edit {
                0 => device.push(value).map(|()| host.push(value))?,
                1 => prop_assert_eq!(device.pop()?, host.pop()),
                2 => device.resize(at, value).map(|()| host.resize(at, value))?,
                3 => device.extend(random(at, bits)).map(|()| host.extend(random::<Padded>(at, bits)))?,
                4 => device.insert(inside, value).map(|()| host.insert(inside, value))?,
                5 if !host.is_empty() => prop_assert_eq!(device.remove(inside)?, host.remove(inside)),
                6 if !host.is_empty() => device.slice_mut(inside..).set(0, value).map(|()| host[inside] = value)?,
                7 => prop_assert_eq!(device.get(at).ok(), host.get(at).copied()),
                8 => {
                    device.reserve(at)?;
                    prop_assert!(device.capacity() >= host.len() + at);
                }
                9 => device = device.try_clone()?,
                10 => prop_assert_eq!(device.split_off(inside)?.to_vec()?, host.split_off(inside)),
                11 => prop_assert_eq!(device.drain(inside / 2..inside)?.to_vec()?, Vec::from_iter(host.drain(inside / 2..inside))),
                12 if !host.is_empty() => prop_assert_eq!(device.swap_remove(inside)?, host.swap_remove(inside)),
                13 if !host.is_empty() => device.swap(inside, inside / 3).map(|()| host.swap(inside, inside / 3))?,
                14 => device.extend_from_within(inside / 2..inside).map(|()| host.extend_from_within(inside / 2..inside))?,
                15 => {
                    let mut other = DeviceVec::from_device(&device.slice(inside..))?;
                    device.append(&mut other).map(|()| host.extend_from_within(inside..))?;
                    prop_assert!(other.is_empty());
                }
                16 => {
                    device.shrink_to_fit()?;
                    prop_assert_eq!((device.capacity(), device.first()?, device.last()?), (host.len(), host.first().copied(), host.last().copied()));
                }
                17 => {
                    device.dedup().map(|()| host.dedup())?;
                    prop_assert_eq!(device.contains(value)?, host.contains(&value));
                }
                _ => {
                    device.truncate(at);
                    host.truncate(at);
                }
            }
            prop_assert_eq!(&device.to_vec()?, &host);
        }
    }
}

#[test]
fn growth_is_amortised() -> hetero::Result<()> {
    let (mut vector, mut capacities) = (DeviceVec::new(&DEVICE), Vec::new());
    for value in 0..1000 {
        vector.push(value)?;
        capacities.push(vector.capacity());
    }
    capacities.dedup();
    assert!(capacities.len() <= 11, "{capacities:?}");
    Ok(())
}

#[test]
fn long_vectors_are_collected_and_shifted_in_pieces() -> hetero::Result<()> {
    let rows = || (0..9000_u32).filter(|it| it % 9 > 0).map(|it| [it; 1000]);
    let (mut host, mut device) = (Vec::from_iter(rows()), DeviceVec::from_iter(&DEVICE, rows())?);
    host.insert(5, [7; 1000]);
    device.insert(5, [7; 1000])?;
    assert_eq!(device.remove(2)?, host.remove(2));
    assert!(device.to_vec()? == host);
    Ok(())
}

#[test]
fn a_failed_edit_changes_nothing() -> hetero::Result<()> {
    let mut vector = DeviceVec::from_slice(&DEVICE, &[1, 2])?;
    let errors = [
        vector.insert(3, 0),
        vector.remove(2).map(drop),
        vector.set(2, 0),
        vector.resize(usize::MAX, 0),
    ];
    assert_eq!(errors.map(|it| it.unwrap_err().kind()), [ErrorKind::Length; 4]);
    assert_eq!(vector.to_vec()?, [1, 2]);
    Ok(())
}

#[test]
fn the_source_of_an_upload_may_change_at_once() -> hetero::Result<()> {
    // Short ones go through a copy, and these fill the room for copies several times.
    for (len, count) in [(1 << 24, 2), (100_001, 50), (1, 40_000)] {
        let mut vector = DeviceVec::with_capacity(&DEVICE, len * count)?;
        let mut source = vec![0; len];
        for round in 1..=count {
            vector.extend_from_slice(&source)?;
            source.fill(round as u8);
        }
        let values = vector.to_vec()?;
        assert!(values.chunks(len).enumerate().all(|(round, it)| *it == vec![round as u8; len]));
    }
    Ok(())
}

#[test]
fn an_output_longer_than_the_caches_is_written_whole() -> hetero::Result<()> {
    const LEN: usize = (4 << 20) + 13;
    let mut all = DeviceVec::from_elem(&DEVICE, (0, 0), LEN + 2)?;
    hetero::algo::tabulate(
        &mut all.slice_mut(1..=LEN),
        hetero::op!(|i: usize| (i as u32 + 1, 7_u8)),
    )?;
    let expected = |i| if (1..=LEN).contains(&i) { (i as u32, 7) } else { (0, 0) };
    assert!(all.to_vec()?.into_iter().eq((0..LEN + 2).map(expected)));
    Ok(())
}
