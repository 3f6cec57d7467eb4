//! Long sums of floats stay accurate, and NaNs are passed on. These run in both shapes.

use hetero::algo::{self, Host, Input, constant, on};
use hetero::ops::{Max, Min, Sum};
use hetero::{DeviceVec, Result, op};

use crate::support::{DEVICE, lengths};

/// Past 2^24, where adding 1 to a running `f32` no longer changes it.
const LONG: usize = 40_000_000;

#[track_caller]
fn assert_near(found: f32, count: usize, each: f32) {
    let expected = count as f64 * f64::from(each);
    assert!((f64::from(found) / expected - 1.0).abs() < 1e-6, "{found} for {count} times {each}");
}

fn check_reductions<P>(values: impl Input<P, Item = f32>, len: usize, each: f32) -> Result<()> {
    assert_near(algo::reduce(values.clone(), 0.0, Sum)?, len, each);
    assert_near(algo::reduce(values.clone(), 0.0, op!(|a: f32, b: f32| a + b))?, len, each);
    assert_near(algo::inner_product(values.clone(), constant(1.0, len), 0.0)?, len, each);
    assert_near(algo::reduce((values, constant(1_u8, len)), (0.0, 0), Sum)?.0, len, each);
    Ok(())
}

/// Runs each scan into `$totals`, of which `$get` reads one.
macro_rules! check_scans {
    ($totals:ident, $keys:expr, $each:expr, $get:expr) => {
        let (len, each) = ($totals.len(), $each);
        let (values, keys) = (constant(each, len), constant(0_u8, len));
        let check = |totals: &_, skipped: usize| {
            for count in [len / 7, len / 2, len] {
                assert_near($get(totals, count - 1), count - skipped, each);
            }
        };
        algo::inclusive_scan(values.clone(), &mut $totals, Sum)?;
        check(&$totals, 0);
        algo::exclusive_scan(values.clone(), &mut $totals, 0.0, Sum)?;
        check(&$totals, 1);
        algo::inclusive_scan_by_key(keys.clone(), values.clone(), &mut $totals, Sum)?;
        check(&$totals, 0);
        algo::exclusive_scan_by_key(keys.clone(), values.clone(), &mut $totals, 0.0, Sum)?;
        check(&$totals, 1);
        algo::reduce_by_key(keys, values, &mut $keys, &mut $totals, Sum)?;
        assert_near($get(&$totals, 0), len, each);
    };
}

#[test]
fn long_sums_on_a_device() -> Result<()> {
    for (len, each) in [(LONG, 1.0), (3_000_001, 0.1)] {
        check_reductions(on(&*DEVICE, constant(each, len)), len, each)?;
        let mut totals = DeviceVec::from_elem(&DEVICE, 0.0, len)?;
        let get = |totals: &DeviceVec<f32>, index| totals.get(index).unwrap();
        check_scans!(totals, DeviceVec::from_elem(&DEVICE, 0, 1)?, each, get);
    }
    Ok(())
}

#[test]
fn long_sums_on_the_host() -> Result<()> {
    let mut ones = vec![1.0; LONG];
    assert_near(algo::reduce(&ones, 0.0, Sum)?, LONG, 1.0);
    algo::inclusive_scan_in_place(&mut ones, Sum)?;
    assert_near(ones[LONG - 1], LONG, 1.0);

    let mut totals = vec![0.0; 300_001];
    check_reductions(on(&Host, constant(0.1, totals.len())), totals.len(), 0.1)?;
    check_scans!(totals, [0], 0.1, |totals: &Vec<f32>, index: usize| totals[index]);
    Ok(())
}

/// Whole numbers do not round, so any grouping must give the same.
#[test]
fn floats_are_combined_once_each_and_in_order() {
    let affine = op!(|a: (f32, f32), b: (f32, f32)| (a.0 * b.0, a.1 * b.0 + b.1));
    for len in lengths() {
        let values = Vec::from_iter((0..len).map(|i| (i % 13) as f32));
        assert_eq!(
            both!(a = values => algo::reduce(&*a, 5.0, Sum)).0,
            5.0 + values.iter().sum::<f32>()
        );

        let maps = Vec::from_iter(values.iter().map(|&it| (if it < 5.0 { -1.0 } else { 1.0 }, it)));
        let mut total = (1.0, 3.0);
        let step = |&next| {
            let after = affine.call(total, next).unwrap();
            std::mem::replace(&mut total, after)
        };
        let before = Vec::from_iter(maps.iter().map(step));
        assert_eq!(both!(a = maps => algo::reduce(&*a, (1.0, 3.0), affine)).0, total);
        assert_eq!(
            both!(a = maps => algo::exclusive_scan_in_place(a, (1.0, 3.0), affine)).1,
            before
        );
        both!(a = maps => algo::inclusive_scan_in_place(a, affine));
    }
}

#[test]
fn the_first_nan_is_both_the_least_and_the_greatest() {
    for (first, nan) in [(0, f32::NAN), (3, -f32::NAN), (700, f32::NAN), (998, -f32::NAN)] {
        let mut values = Vec::from_iter((0..1000).map(|it| (it % 37) as f32));
        (values[first], values[999]) = (nan, -nan);
        for (found, _) in in_each_place!(a = values => {
            let reduced = [algo::reduce(&*a, 0.0, Min), algo::reduce(&*a, 0.0, Max)];
            assert!(reduced.into_iter().all(|it| it.unwrap().is_nan()));
            let in_pairs = algo::min_element((0..1000, &*a)).unwrap().map(|(at, it)| (at, it.1));
            [algo::min_element(&*a).unwrap(), algo::max_element(&*a).unwrap(), in_pairs]
        }) {
            assert_eq!(
                found.map(|it| it.map(|(at, it)| (at, it.is_nan()))),
                [Some((first, true)); 3]
            );
        }
    }
}

#[test]
fn the_least_of_values_with_zeros_of_both_signs_is_the_one_that_sorts_first() {
    let mut pairs = [(1.0_f32, 0_u32); 64];
    (pairs[0], pairs[62], pairs[63]) = ((-0.0, 7), (0.0, 5), (-0.0, 6));
    assert_eq!(both!(a = pairs => algo::min_element(&*a)).0, Some((63, pairs[63])));
}
