//! Each algorithm that is composed of the primitives, against the standard library.

use hetero::ops::{Max, Min, Sum};
use hetero::{DeviceVec, algo, op};

use crate::support::{DEVICE, Padded, lengths, random};

/// Values with many repeats, of a few lengths.
fn samples() -> impl Iterator<Item = Vec<Padded>> {
    lengths()
        .into_iter()
        .filter(|len| matches!(len, 0..=3 | 257 | 70_001))
        .map(|len| random(len, 0x103))
}

fn collect<T>(values: impl Iterator<Item = T>) -> Vec<T> {
    values.collect()
}

#[test]
fn moving() {
    for values in samples() {
        let (len, other) = (values.len(), random::<Padded>(values.len(), u64::MAX));
        let backwards = collect(values.iter().copied().rev());
        assert_eq!(both!(a = values => algo::reverse(a)).1, backwards);
        assert_eq!(
            both!(a = values, b = other => algo::swap(a, b)),
            ((), other.clone(), values.clone())
        );

        let indices = collect((0..len as i32).map(|it| (it + 2) % len as i32));
        let (_, _, _, gathered) =
            both!(i = indices, a = other, b = values => algo::copy(algo::gather(&*i, &*a), b));
        assert_eq!(gathered, collect(indices.iter().map(|&at| other[at as usize])));
        assert_eq!(
            both!(i = indices, a = gathered, b = values => algo::scatter(&*a, &*i, b)).3,
            other
        );
    }
}

#[test]
fn copies_go_in_all_directions() -> hetero::Result<()> {
    let (mut host, mut device) = ([false; 3], DeviceVec::from_elem(&DEVICE, false, 3)?);
    algo::copy(&[true, true, false], &mut device)?;
    algo::copy(&device, &mut host)?;
    assert_eq!(host, [true, true, false]);
    algo::copy(algo::reversed(&device), &mut host)?;
    assert_eq!(host, [false, true, true]);
    algo::copy(algo::map(&host, op!(|it: bool| !it)), &mut device)?;
    let (first, mut rest) = device.split_at_mut(1);
    algo::copy(&first, &mut rest.slice_mut(1..))?;
    assert_eq!(device.to_vec()?, [true, false, true]);
    Ok(())
}

#[test]
fn transforming() {
    for values in samples().skip(1) {
        let (old, new, numbers) =
            (values[0], random(1, u64::MAX)[0], random::<i16>(values.len(), 0xff));
        assert_eq!(both!(a = values => algo::fill(a, new)).1, vec![new; values.len()]);
        let replaced = collect(values.iter().map(|&it| if it == old { new } else { it }));
        assert_eq!(both!(a = values => algo::replace(a, old, new)).1, replaced);

        let expected = collect((0..values.len()).map(|at| (5 - 3 * at as i64) as i16));
        assert_eq!(both!(a = numbers => algo::sequence(a, 5, -3)).1, expected);

        let add_tag = op!(|sum: i16, value: Padded| sum + value.tag as i16);
        let (_, sums, _) = both!(a = numbers, b = values => algo::for_each_with(a, &*b, add_tag));
        assert_eq!(sums, collect(numbers.iter().zip(&values).map(|(a, b)| a + b.tag as i16)));

        let (_, _, steps) =
            both!(a = numbers, b = sums => algo::adjacent_difference(&*a, b, op!(|a, b| a - b)));
        assert_eq!(
            (steps[0], &steps[1..]),
            (numbers[0], &collect(numbers.windows(2).map(|it| it[1] - it[0]))[..])
        );
    }
}

#[test]
fn reducing() {
    let order = |a: &(usize, Padded), b: &(usize, Padded)| a.1.partial_cmp(&b.1).unwrap();
    for values in samples() {
        let (numbered, wanted) = (values.iter().copied().enumerate(), random(1, 0)[0]);
        let count = values.iter().filter(|it| **it == wanted).count();
        assert_eq!(both!(a = values => algo::count(&*a, wanted)).0, count);
        assert_eq!(both!(a = values => algo::min_element(&*a)).0, numbered.clone().min_by(order));
        assert_eq!(both!(a = values => algo::max_element(&*a)).0, numbered.rev().max_by(order));

        let numbers = collect(values.iter().map(|it| f32::from(it.tag)));
        let (product, _) =
            both!(a = numbers => algo::inner_product(&*a, algo::constant(0.5, a.len()), 1.0));
        assert_eq!(product, 1.0 + numbers.iter().sum::<f32>() / 2.0);
    }
}

#[test]
fn named_ops_work_on_each_part() {
    let values = [([1.0, 5.0], 7_u8), ([0.5, 4.0], 9), ([-2.0, 3.0], 8)];
    let start = ([0.0_f32, 3.5], 8);
    assert_eq!(both!(a = values => algo::reduce(&*a, start, Min)).0, ([-2.0, 3.0], 7));
    assert_eq!(both!(a = values => algo::reduce(&*a, start, Max)).0, ([1.0, 5.0], 9));
}

#[test]
fn by_key() {
    let append = op!(|a: (u32, u32), b: (u32, u32)| (a.0 * b.1 + b.0, a.1 * b.1));
    for keys in samples() {
        let values = collect((0..keys.len() as u32).map(|it| (it, 3_u32)));
        let (mut inclusive, mut exclusive, mut firsts, mut totals) =
            (vec![], vec![], vec![], vec![]);
        for run in keys.chunk_by(PartialEq::eq) {
            let mut total = (0, 1);
            for &value in &values[inclusive.len()..][..run.len()] {
                exclusive.push(append.call((7, 1), total).unwrap());
                total = append.call(total, value).unwrap();
                inclusive.push(total);
            }
            firsts.push(run[0]);
            totals.push(total);
        }
        let found = both!(k = keys, v = values, out = values => algo::inclusive_scan_by_key(&*k, &*v, out, append));
        assert_eq!(found.3, inclusive);
        let found = both!(k = keys, v = values, out = values => algo::exclusive_scan_by_key(&*k, &*v, out, (7, 1), append));
        assert_eq!(found.3, exclusive);
        let (runs, _, _, found_keys, found) = both!(k = keys, v = values, k2 = keys, v2 = values => algo::reduce_by_key(&*k, &*v, k2, v2, append));
        assert_eq!((&found_keys[..runs], &found[..runs]), (&firsts[..], &totals[..]));
        assert_eq!(found[runs..], values[runs..]);
    }
}

#[test]
fn compacting() {
    for values in samples() {
        let (unwanted, indices) = (random(1, 0)[0], collect(0..values.len()));
        let (count, kept) = both!(a = values => algo::remove(a, unwanted));
        assert_eq!(kept[..count], collect(values.iter().copied().filter(|it| *it != unwanted)));

        let (count, keys, firsts) = both!(k = values, v = indices => algo::unique_by_key(k, v));
        let mut expected = indices;
        expected.dedup_by_key(|at| values[*at]);
        assert_eq!(firsts[..count], expected);
        assert_eq!(keys[..count], collect(expected.iter().map(|&at| values[at])));

        let (count, parted) = both!(a = values => algo::partition(a, op!(|it: Padded| it.tag > 1)));
        let (front, back): (Vec<_>, Vec<_>) = values.iter().copied().partition(|it| it.tag > 1);
        assert_eq!(parted.split_at(count), (&front[..], &back[..]));
        let found = both!(a = values, b = parted[..back.len()], c = values[..count] => {
            algo::partition_copy(&*a, b, c, op!(|it: Padded| it.tag <= 1))
        });
        assert_eq!((found.0, &found.2, &found.3), ((back.len(), count), &back, &front));
    }
}

#[test]
fn searching() {
    for mut values in samples() {
        let (odd, needles) = (random(1, u64::MAX)[0], random::<Padded>(40, 0x107));
        let (before, last) = (values.clone(), values.len().checked_sub(1));
        values.last_mut().into_iter().for_each(|it| *it = odd);
        assert_eq!(both!(a = values => algo::find(&*a, odd)).0, last);
        assert_eq!(
            both!(a = values => algo::find(&*a, needles[0])).0,
            values.iter().position(|it| *it == needles[0])
        );
        assert_eq!(both!(a = values, b = before => algo::mismatch(&*a, &*b)).0, last);
        assert_eq!(both!(a = values => algo::is_sorted(&*a)).0, values.is_sorted());

        values.sort_by(|a, b| a.partial_cmp(b).unwrap());
        assert!(both!(a = values => algo::is_sorted(&*a)).0);
        let below = collect(needles.iter().map(|needle| values.partition_point(|it| it < needle)));
        let up_to = collect(needles.iter().map(|needle| values.partition_point(|it| it <= needle)));
        assert_eq!(
            both!(a = values, n = needles, out = [9; 40] => algo::lower_bound(&*a, &*n, out)).3,
            below
        );
        assert_eq!(
            both!(a = values, n = needles, out = [9; 40] => algo::upper_bound(&*a, &*n, out)).3,
            up_to
        );
        let found =
            both!(a = values, n = needles, out = [true; 40] => algo::binary_search(&*a, &*n, out))
                .3;
        assert_eq!(found, collect(needles.iter().map(|it| values.contains(it))));
    }
}

#[test]
fn floats_sort_by_total_cmp_and_keep_their_bits() {
    let payload = f32::from_bits(0x7fc0_1234);
    let values = [0.0, payload, -0.0, f32::INFINITY, -f32::NAN, 1e-42, -1.5, f32::NAN, f32::MIN];
    let mut expected = values;
    expected.sort_by(f32::total_cmp);
    let by_comparator = op!(|a: f32, b: f32| a.total_cmp(&b).is_lt());
    for (_, by_digits, by_merging, as_tuples) in in_each_place!(a = values, b = values, c = values.map(|it| (it,)) => {
        algo::sort(a).and(algo::sort_by(b, by_comparator)).and(algo::sort(c)).unwrap();
    }) {
        for sorted in [by_digits, by_merging, collect(as_tuples.iter().map(|it| it.0))] {
            assert_eq!(collect(sorted.iter().map(|it| it.to_bits())), expected.map(f32::to_bits));
        }
    }
    assert_eq!(
        both!(a = [0, i32::MAX, -1, i32::MIN] => algo::sort(a)).1,
        [i32::MIN, -1, 0, i32::MAX]
    );
}

#[test]
fn ranges_run_where_they_are_put() -> hetero::Result<()> {
    assert_eq!(algo::reduce(algo::on(&*DEVICE, -100_i8..101), 5, Sum)?, 5);
    assert_eq!(algo::reduce(algo::on(&algo::Host, 1_u64..101), 0, Sum)?, 5050);
    Ok(())
}
