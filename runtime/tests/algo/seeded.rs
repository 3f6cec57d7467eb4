//! Regions, bins, sets, segments and joined outputs, on seeded data, each held to plain Rust.

use std::collections::BTreeMap;
use std::fmt::Debug;

use hetero::ops::{Max, Sum};
use hetero::{DeviceVec, ErrorKind, Region, algo, op};

use crate::support::{DEVICE, Padded, lengths, random};

/// Some short lengths, and all long ones.
fn some_lengths() -> impl Iterator<Item = usize> {
    lengths().into_iter().filter(|&it| !(4..256).contains(&it) && it % 300 < 260 || it == 37)
}

fn check_region<const N: usize>(region: Region<N>) {
    let shape = region.array().shape();
    let coordinates_of = |mut at: usize| {
        let mut coordinates = [0; N];
        for axis in (0..N).rev() {
            (coordinates[axis], at) = (at % shape[axis], at / shape[axis]);
        }
        coordinates
    };
    let is_inside = |at: [usize; N]| {
        (0..N).all(|axis| {
            at[axis].checked_sub(region.start()[axis]).is_some_and(|it| it < region.shape()[axis])
        })
    };
    let inside =
        Vec::from_iter((0..region.array().len()).map(coordinates_of).filter(|&it| is_inside(it)));
    let old = Vec::from_iter((0..region.array().len()).map(|at| [at + 1000; N]));
    let (mut new, blank) = (old.clone(), vec![[0; N]; inside.len()]);
    inside.iter().for_each(|&at| new[region.offset(at)] = at);

    assert_eq!(both!(a = old => algo::tabulate_in(a, region, op!(|at| at))).1, new);
    assert_eq!(both!(a = old => algo::copy_in(region, a, region)).1, new);
    assert_eq!(
        both!(a = new, b = blank => algo::transform(algo::within(region, &*a), b, op!(|it| it))).2,
        inside
    );
    let check = op!(|it: [usize; N], at: [usize; N]| [(it == at) as usize; N]);
    let filled = both!(a = old => algo::fill_in(a, region, [1; N])).1;
    assert_eq!(both!(a = new => algo::for_each_in(a, region, check)).1, filled);
}

#[test]
fn regions() {
    for seed in 1..8 {
        let sizes = random::<usize>(9 + seed, 15);
        let range = |axis: usize| sizes[axis] % 3..sizes[axis] % 3 + sizes[3 + axis];
        let len = |axis: usize| range(axis).end + sizes[6 + axis] % 3;
        check_region(Region::new([len(0), len(1), len(2)]).slice([range(0), range(1), range(2)]));
        check_region(Region::new([len(0), len(1)]).slice([range(0), range(1)]));
        check_region(Region::new([len(2)]).interior(seed % 3));
    }
    check_region(Region::new([5, 300]).interior(1));
    check_region(Region::new([300, 3]).interior(1));
    for (outcome, _) in in_each_place!(a = [0; 11] => algo::fill_in(a, Region::new([3, 4]), 1)) {
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Length);
    }
}

#[test]
fn scatter_reduce() {
    // Composing affine maps is associative, but does not commute.
    let compose = op!(|a: (u16, u16), b: (u16, u16)| (a.0 * b.0, a.1 * b.0 + b.1));
    for (len, mask) in some_lengths().flat_map(|len| [(len, 3), (len, 0xfff)]) {
        let (indices, values) = (random::<u16>(len, mask), random::<u32>(len, 0xff));
        let maps = Vec::from_iter(values.iter().map(|&it| (it as u16 | 1, it as u16 / 2)));
        let floats = Vec::from_iter(values.iter().map(|&it| it as f32));
        let bins = mask as usize + 2;
        let (mut sums, mut composed) = (vec![7; bins], vec![(3, 5); bins]);
        for (i, &bin) in indices.iter().enumerate() {
            sums[bin as usize] += values[i];
            composed[bin as usize] = compose.call(composed[bin as usize], maps[i]).unwrap();
        }
        assert_eq!(both!(a = values, b = indices, c = vec![7; bins] => algo::scatter_reduce(&*a, &*b, c, Sum)).3, sums);
        let found = both!(a = maps, b = indices, c = vec![(3, 5); bins] => algo::scatter_reduce(&*a, &*b, c, compose));
        assert_eq!(found.3, composed);
        let found = both!(a = floats, b = indices, c = vec![7.0; bins] => algo::scatter_reduce(&*a, &*b, c, Sum));
        assert_eq!(found.3, Vec::from_iter(sums.iter().map(|&it| it as f32)));
    }
}

#[test]
fn a_bin_that_gets_nothing_keeps_its_bits() {
    let len = *lengths().last().unwrap();
    let (ones, firsts) = (vec![1.0_f32; len], vec![0_u8; len]);
    for (_, _, _, bins) in in_each_place!(a = ones, b = firsts, c = [0.0, -0.0] => algo::scatter_reduce(&*a, &*b, c, Sum))
    {
        assert_eq!(format!("{bins:?}"), format!("[{len}.0, -0.0]"));
    }
}

#[test]
fn falling_offsets_are_an_error_at_any_length() {
    let failed =
        algo::reduce_segments(algo::constant(1, usize::MAX), &[0, 900, 0], &mut [0; 2], 0, Sum);
    assert!(failed.unwrap_err().to_string().contains("offset 2 is 0"));
}

#[test]
fn histograms() {
    fn counted(
        values: impl Iterator<Item = i128>,
        low: i128,
        width: i128,
        bins: usize,
    ) -> Vec<u32> {
        let mut counts = vec![0; bins];
        let inside = values.map(|it| it - low).filter(|it| (0..width).contains(it));
        inside.for_each(|it| counts[(it * bins as i128 / width) as usize] += 1);
        counts
    }
    for (len, bins) in some_lengths().zip([7, 0, 1, 3000, 256].into_iter().cycle()) {
        let (short, long, old) =
            (random::<i16>(len, !0), random::<i64>(len, !0), vec![9_u32; bins]);
        let wanted = |low, width| {
            counted(short.iter().map(|&it| it.into()), low, width, bins.max(1))[..bins].to_vec()
        };
        assert_eq!(
            both!(a = short, b = old => algo::histogram(&*a, -999..20_001, b)).2,
            wanted(-999, 21_000)
        );
        assert_eq!(
            both!(a = short, b = old => algo::histogram(&*a, i16::MIN..=i16::MAX, b)).2,
            wanted(-32_768, 1 << 16)
        );
        let found = both!(a = long, b = [0; 5] => algo::histogram(&*a, i64::MIN..=i64::MAX, b)).2;
        assert_eq!(found, counted(long.iter().map(|&it| it.into()), i64::MIN.into(), 1 << 64, 5));
    }
    let floats = [-0.1, 0.0, 0.24, 0.25, 0.99, 1.0, 1.1, f32::NAN, f32::INFINITY];
    for (_, _, open, closed) in in_each_place!(a = floats, b = [9_u64; 4], c = [9.0_f32; 4] => {
        algo::histogram(&*a, 0.0..1.0, b).and(algo::histogram(&*a, 0.0..=1.0, c)).unwrap();
        for range in [1.0..1.0, 0.0..f32::INFINITY, f32::NAN..1.0, f32::MIN..f32::MAX] {
            assert_eq!(algo::histogram(&*a, range, b).unwrap_err().kind(), ErrorKind::InvalidInput);
        }
    }) {
        assert_eq!((open, closed), (vec![2, 1, 0, 1], vec![2.0, 1.0, 0.0, 2.0]));
    }
}

/// Pairs whose values tell them apart, sorted by key.
fn sorted_pairs(len: usize, mask: u64, first: u32) -> Vec<(u8, u32)> {
    let mut keys = random::<u8>(len, mask);
    keys.sort_unstable();
    keys.into_iter().zip(first..).collect()
}

#[test]
fn merges_and_sets() {
    for (len, other) in some_lengths().flat_map(|len| [(len, len / 3), (len / 2, len + 1)]) {
        let (left, right) = (sorted_pairs(len, 0xef, 0), sorted_pairs(other, 0xf7, 1 << 20));
        let mut runs = BTreeMap::<u8, [Vec<(u8, u32)>; 2]>::new();
        for (side, pairs) in [&left, &right].into_iter().enumerate() {
            pairs.iter().for_each(|&it| runs.entry(it.0).or_default()[side].push(it));
        }
        let expected = |parts: [bool; 4]| {
            let kept = runs.values().flat_map(|[left, right]| {
                let shared = left.len().min(right.len());
                let all = [&left[..shared], &left[shared..], &right[..shared], &right[shared..]];
                all.into_iter().zip(parts).filter(|it| it.1).flat_map(|it| it.0)
            });
            Vec::from_iter(kept.copied())
        };
        let room = vec![(0, 0); len + other];
        assert_eq!(
            both!(a = left, b = right, c = room => algo::merge_by_key(&*a, &*b, c)).3,
            expected([true; 4])
        );
        macro_rules! check {
            ($($call:ident $parts:expr),*) => {$(
                let (count, _, _, found) = both!(a = left, b = right, c = room => algo::$call(&*a, &*b, c));
                assert_eq!(found[..count], expected($parts.map(|it| it == 1)), stringify!($call));
            )*};
        }
        check!(set_union_by_key [1, 1, 0, 1], set_intersection_by_key [1, 0, 0, 0]);
        check!(set_difference_by_key [0, 1, 0, 0], set_symmetric_difference_by_key [0, 1, 0, 1]);
    }
}

#[test]
fn unsorted_inputs_of_a_set_operation_harm_nothing() {
    let (left, right) = (random::<u8>(300, 7), random::<u8>(211, 7));
    for (outcome, ..) in
        in_each_place!(a = left, b = right, c = [0; 511] => algo::set_union(&*a, &*b, c))
    {
        assert!(outcome.map_or_else(|it| it.kind() == ErrorKind::Fault, |count| count <= 511));
    }
}

#[test]
fn segments() {
    for (len, count) in some_lengths().flat_map(|len| [(len, 3), (len, 1 + len / 4)]) {
        let (keys, values) = (random::<i16>(len, 0x80ff), Vec::from_iter(0..len as u32));
        let mut offsets =
            Vec::from_iter(random::<u32>(count + 1, !0).iter().map(|it| it % (len as u32 + 1)));
        offsets[1] = offsets[0];
        offsets.sort_unstable();
        let ranges = Vec::from_iter(offsets.windows(2).map(|it| it[0] as usize..it[1] as usize));

        let sums = Vec::from_iter(
            ranges
                .iter()
                .map(|it| values[it.clone()].iter().fold(5, |a: u32, &b| a.wrapping_add(b))),
        );
        let found = both!(a = values, b = offsets, c = vec![0; count] => algo::reduce_segments(&*a, &*b, c, 5, Sum));
        assert_eq!(found.3, sums);

        let mut sorted = Vec::from_iter(keys.iter().copied().zip(values.clone()));
        ranges.iter().for_each(|it| sorted[it.clone()].sort_by_key(|it| it.0));
        let found =
            both!(a = keys, b = values, c = offsets => algo::sort_segments_by_key(a, b, &*c));
        assert_eq!((found.1, found.2), sorted.into_iter().unzip());
    }
}

#[test]
fn several_outputs() {
    for len in some_lengths() {
        let (keys, wide, floats) =
            (random::<u8>(len, 7), random::<Padded>(len, !0), vec![0.5_f32; len]);
        let mut sorted = Vec::from_iter(
            keys.iter().zip(&wide).zip(0_u32..).map(|((&key, &it), at)| (key, it, at)),
        );
        sorted.sort_by_key(|it| it.0);
        let (_, keys, moved, places) = both!(a = keys, b = wide, c = vec![0_u32; len] => {
            algo::sequence(c, 0, 1).and(algo::sort_by_key(a, &mut (&mut *b, &mut *c)))
        });
        assert!(sorted.iter().zip(moved.iter().zip(&places)).all(|(it, (wide, at))| (
            &it.1, &it.2
        ) == (
            wide, at
        )));

        let runs = Vec::from_iter(sorted.chunk_by(|a, b| a.0 == b.0));
        let (count, .., sums, halves) = both!(a = keys, b = places, c = floats, d = [0; 8], e = [0.0; 8] => {
            algo::reduce_by_key(&*a, (&*b, &*c), &mut algo::discard(8), &mut (&mut *d, &mut *e), Sum)
        });
        assert_eq!(
            sums[..count],
            Vec::from_iter(runs.iter().map(|it| it.iter().map(|it| it.2).sum::<u32>()))
        );
        assert_eq!(halves[..count], Vec::from_iter(runs.iter().map(|it| it.len() as f32 / 2.0)));
    }
    for (errors, ..) in in_each_place!(a = [1; 2], b = [2; 3] => [
        algo::fill(&mut (&mut *a, &mut *b), (0, 0)),
        algo::for_each(&mut (&mut *a, algo::discard(2)), op!(|it: (i32, u8)| it)),
    ]) {
        assert_eq!(errors.map(|it| it.unwrap_err().kind()), [ErrorKind::Length, ErrorKind::Fault]);
    }
}

#[test]
fn tuples_are_copied_between_places() -> hetero::Result<()> {
    let (mut x, mut y) =
        (DeviceVec::from_elem(&DEVICE, 0, 2)?, DeviceVec::from_elem(&DEVICE, 0.0_f32, 2)?);
    algo::copy(&[(1, 0.5), (2, 1.5)], &mut (&mut x, &mut y))?;
    let (mut a, mut b) = ([0.0; 2], [0; 2]);
    algo::copy((&y, &x), &mut (&mut a, &mut b))?;
    assert_eq!((a, b), ([0.5, 1.5], [1, 2]));
    Ok(())
}

fn assert_same<T: Debug + PartialEq + hetero::Datatype>(
    device: &DeviceVec<T>,
    host: &[T],
    expected: &[T],
) {
    assert_eq!((&device.to_vec().unwrap()[..], host), (expected, expected));
}

#[test]
fn collecting() -> hetero::Result<()> {
    let (mut host, mut device) = (vec![7; 5], DeviceVec::from_elem(&DEVICE, 7, 5)?);
    let (square, is_odd) = (op!(|it: u32| it * it), op!(|it: u32| it % 2 == 1));
    for last in some_lengths().map(|it| it as u32).chain([4]) {
        let squares = Vec::from_iter((1..=last).map(|it| it.wrapping_mul(it)));
        algo::collect(algo::map(1..=last, square), &mut host)?;
        algo::collect(algo::map(1..=last, square), &mut device)?;
        assert_same(&device, &host, &squares);
        let odd = Vec::from_iter(squares.iter().copied().filter(|it| it % 2 == 1));
        device.retain(is_odd)?;
        assert_eq!(device.to_vec()?, odd);
        algo::collect_if(algo::map(1..=last, square), &mut host, is_odd)?;
        algo::collect_if(algo::map(1..=last, square), &mut device, is_odd)?;
        assert_same(&device, &host, &odd);
    }
    assert_eq!(algo::reduce(algo::on(&*DEVICE, 250..=u8::MAX), 0, Max)?, 255);
    Ok(())
}

#[test]
fn scatter_if_and_shuffle() {
    for len in some_lengths() {
        let values = Vec::from_iter(0..len as u32);
        let (_, shuffled) = both!(a = values => algo::shuffle(a, 7));
        assert!(
            len < 9 || shuffled != values && shuffled != both!(a = values => algo::shuffle(a, 8)).1
        );
        // Indices that are left out may be out of range.
        let (flags, places) =
            (op!(|it: u32| it % 3 > 0), op!(|it: u32| if it % 3 > 0 { it } else { !0 }));
        let found = both!(a = shuffled, b = vec![0; len] => algo::scatter_if(&*a, algo::map(&*a, places), algo::map(&*a, flags), b));
        assert_eq!(
            found.2,
            Vec::from_iter(values.iter().map(|&it| if it % 3 > 0 { it } else { 0 }))
        );
    }
}

#[test]
fn each_order_of_a_shuffle_is_as_likely() {
    let mut seen = BTreeMap::<[u8; 3], u32>::new();
    for seed in 0..6000 {
        let mut order = [0, 1, 2];
        algo::shuffle(&mut order, seed).unwrap();
        *seen.entry(order).or_default() += 1;
    }
    assert!(seen.len() == 6 && seen.values().all(|it| (880..1120).contains(it)), "{seen:?}");
}
