//! Each primitive over types, lengths and offsets. These run in both shapes.

use hetero::ops::{Function, Sum};
use hetero::{DeviceVec, ErrorKind, algo, op};

use crate::support::{DEVICE, Element, Padded, lengths, random};

fn running<T: Copy>(values: &[T], start: Option<T>, op: impl Fn(T, T) -> T) -> Vec<T> {
    let step =
        |total: &mut Option<T>, &next| Some(*total.insert(total.map_or(next, |it| op(it, next))));
    values.iter().scan(start, step).collect()
}

/// `combine` is the plain twin of `op`.
fn check<T: Element>(
    lengths: &[usize],
    op: impl Function<(T, T), Output = T>,
    combine: impl Fn(T, T) -> T,
) {
    let (start, pivot) = (T::from_bits(0x0123_4567_89ab_cdef), T::from_bits(0x7777_7777_7777_7777));
    for &len in lengths {
        let (values, blank) = (random::<T>(len, u64::MAX), vec![start; len]);

        let (_, _, mapped) =
            both!(a = values, b = blank => algo::transform((&*a, algo::reversed(&*a)), b, op));
        let mirrored = values.iter().zip(values.iter().rev()).map(|(&a, &b)| combine(a, b));
        assert_eq!(mapped, Vec::from_iter(mirrored));

        let (total, _) = both!(a = values => algo::reduce(&*a, start, op));
        assert_eq!(total, values.iter().copied().fold(start, &combine));

        let (_, _, totals) = both!(a = values, b = blank => algo::inclusive_scan(&*a, b, op));
        assert_eq!(totals, running(&values, None, &combine));

        let (_, totals) = both!(a = values => algo::exclusive_scan_in_place(a, start, op));
        assert_eq!(totals, [vec![start], running(&values, Some(start), &combine)].concat()[..len]);

        let (count, _, kept) =
            both!(a = values, b = blank => algo::copy_if(&*a, b, op!(|it: T| it < pivot)));
        let expected = Vec::from_iter(values.iter().copied().filter(|it| *it < pivot));
        assert_eq!(kept.split_at(count), (&expected[..], &blank[count..]));

        let (_, sorted) = both!(a = values => algo::sort(a));
        let mut expected = values;
        expected.sort_by(|a, b| a.partial_cmp(b).unwrap());
        assert_eq!(sorted, expected);
    }
}

#[test]
fn words() {
    let mut lengths = lengths();
    lengths.extend((DEVICE.info().platform != "Oclgrind").then_some(1_000_003));
    check::<u32>(&lengths, Sum, u32::wrapping_add);
}

/// Composes the maps `x * high + low`, of which the halves of each value are the factors.
#[hetero::device_fn]
fn compose(first: u64, second: u64) -> u64 {
    let (scale, shift) = ((second >> 32) as u32 | 1, second as u32);
    let high = ((first >> 32) as u32 | 1).wrapping_mul(scale);
    (high as u64) << 32 | (first as u32).wrapping_mul(scale).wrapping_add(shift) as u64
}

#[hetero::device_fn]
fn chain(first: Padded, second: Padded) -> Padded {
    Padded { wide: compose(first.wide, second.wide), rest: second.rest, ..first }
}

#[test]
fn padded_structs_with_an_op_that_does_not_commute() {
    check::<Padded>(&lengths(), op!(|a, b| chain(a, b)), chain);
}

#[test]
fn signed_bytes_with_an_op_that_does_not_commute() {
    check::<i8>(&lengths(), op!(|a: i8, b: i8| if b % 4 == 0 { b } else { a }), |a, b| {
        if b % 4 == 0 { b } else { a }
    });
}

#[test]
fn an_op_is_called_only_on_neighbouring_ranges() -> hetero::Result<()> {
    let join = op!(|left: (u32, u32), right: (u32, u32)| {
        assert!(left.1 == right.0);
        (left.0, right.1)
    });
    for len in lengths().into_iter().map(|it| it as u32) {
        let input = DeviceVec::from_iter(&DEVICE, (0..len).map(|it| (it, it + 1)))?;
        assert_eq!(algo::reduce(&input, (0, 0), join)?, (0, len));
        let mut output = input.try_clone()?;
        algo::inclusive_scan(&input, &mut output, join)?;
        assert!(output.to_vec()?.into_iter().eq((1..=len).map(|end| (0, end))), "{len}");
    }
    Ok(())
}

/// Whole vectors are aligned, which gives them other kernels on CUDA. The lengths there end a tile,
/// or the 32 tiles that one post sums up.
#[test]
fn whole_vectors_that_end_with_a_tile() -> hetero::Result<()> {
    let most = lengths().into_iter().max().unwrap_or(0) * 8;
    for len in [2048, 7680, 8191, 8192, 8193, 32 << 13, (32 << 13) + 1, (64 << 13) + 5]
        .into_iter()
        .filter(|&it| it < most)
    {
        let (values, last_even) =
            (random::<u32>(len, u64::MAX), op!(|a: u32, b: u32| if b % 2 == 0 { b } else { a }));
        let (input, mut output) =
            (DeviceVec::from_slice(&DEVICE, &values)?, DeviceVec::from_elem(&DEVICE, 0, len)?);
        let expected = running(&values, Some(1), |a, b| if b % 2 == 0 { b } else { a });
        assert_eq!(algo::reduce(&input, 1, last_even)?, expected[len - 1], "{len}");
        algo::exclusive_scan(&input, &mut output, 1, last_even)?;
        assert!(output.to_vec()? == [&[1], &expected[..len - 1]].concat(), "{len}");

        let mut expected = running(&values, None, u32::wrapping_add);
        assert_eq!(algo::reduce(&input, 0, Sum)?, expected[len - 1], "{len}");
        algo::inclusive_scan(&input, &mut output, Sum)?;
        assert!(output.to_vec()? == expected, "{len}");

        expected.sort_by_key(|it| it % 1000);
        algo::sort_by(&mut output, op!(|a: u32, b: u32| a % 1000 < b % 1000))?;
        assert!(output.to_vec()? == expected, "{len}");
        expected.sort();
        algo::sort(&mut output)?;
        assert!(output.to_vec()? == expected, "{len}");

        let count = algo::copy_if(&input, &mut output, op!(|it: u32| it % 3 == 0))?;
        assert!(
            output
                .slice(..count)
                .to_vec()?
                .into_iter()
                .eq(values.into_iter().filter(|it| it % 3 == 0)),
            "{len}"
        );
    }
    Ok(())
}

#[test]
fn a_comparator_that_fails_in_any_pass_loses_nothing() -> hetero::Result<()> {
    let len = lengths().into_iter().max().unwrap_or(0).min(20_000) as u32;
    // Two elements first meet in the pass that joins their runs.
    for later in (0..len.ilog2()).map(|pass| 1 << pass).filter(|it| it % 3 == 1 || *it > 1024) {
        let key = |index: u32| if index == later { 1 } else { 2 * index };
        let mut values = DeviceVec::from_iter(&DEVICE, (0..len).map(key))?;
        let less = op!(|a: u32, b: u32| (a, 1 / (a + b - 1)).0 < b);
        assert_eq!(algo::sort_by(&mut values, less).unwrap_err().kind(), ErrorKind::Fault);
        algo::sort(&mut values)?;
        let mut expected = Vec::from_iter((0..len).map(key));
        expected.sort();
        assert!(values.to_vec()? == expected, "{later}");
    }
    Ok(())
}

#[test]
fn sorting_by_key_is_stable() {
    for len in lengths() {
        // Few keys, whose bits differ in two places far apart.
        let (keys, indices) = (random::<i64>(len, 1 << 63 | 0x1c), Vec::from_iter(0..len as u32));
        let mut expected = indices.clone();
        expected.sort_by_key(|&index| keys[index as usize]);
        let (_, sorted, order) = both!(k = keys, v = indices => algo::sort_by_key(k, v));
        assert!(sorted.is_sorted());
        assert_eq!(order, expected);

        let less = op!(|a: i64, b: i64| a < b);
        assert_eq!(
            both!(k = keys, v = indices => algo::sort_by_key_with(k, v, less)),
            ((), sorted, order)
        );
    }
}
