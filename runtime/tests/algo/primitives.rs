//! Each primitive over types, lengths and offsets. These run in both shapes.

use hetero::ops::{Function, Sum};
use hetero::{algo, op};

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
