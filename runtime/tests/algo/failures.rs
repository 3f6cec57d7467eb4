//! Calls that cannot succeed say why, and touch nothing that they should not.

use hetero::ops::Sum;
use hetero::{Device, DeviceVec, ErrorKind, algo, op};

use crate::support::{DEVICE, random};

/// Checks that a call fails in both places, and gives what its first slice then holds in each.
macro_rules! fails {
    ($kind:ident, $text:expr, $($call:tt)*) => {
        Vec::from_iter(in_each_place!($($call)*).map(|outcome| {
            let error = outcome.0.unwrap_err();
            assert_eq!(error.kind(), ErrorKind::$kind, "{error}");
            assert!(error.to_string().contains($text), "{error}");
            outcome.1
        }))
    };
}

#[test]
fn what_would_panic_is_an_error() {
    let table = [1, 2, 3];
    let risky = op!(|(case, n): (u8, i32)| match case {
        0 => 7 / n,
        1 => i32::MIN % n,
        2 => table[n as usize],
        3 => {
            let mut own = [0; 2];
            own[n as usize] += 1;
            own[0]
        }
        4 => 0.clamp(1, n),
        5 => n.ilog2() as i32,
        _ => {
            // Without the early return, this would never end.
            while 1_i32.rem_euclid(n) != 7 {}
            0
        }
    });
    let cases = [
        (0, "divided by zero"),
        (-1, "least integer by -1"),
        (1 << 30, "index 1073741824 is out of range for length 3"),
        (2, "index 2 is out of range for length 2"),
        (0, "`clamp`"),
        (0, "`ilog2`"),
        (0, "divided by zero"),
    ];
    for (case, (n, text)) in (0..).zip(cases) {
        fails!(Fault, text, a = [(0, 1), (case, n)], b = [0; 2] => algo::transform(&*a, b, risky));
        // A fault is not left for the next call.
        assert_eq!(both!(a = [(0, 2)], b = [0] => algo::transform(&*a, b, risky)).2, [3]);
    }
}

#[test]
fn each_element_is_old_or_new_after_a_fault() {
    let values = Vec::from_iter(1..300);
    let risky = op!(|it: i32| -it + 0 / (it - 100));
    for after in fails!(Fault, "zero", a = values => algo::for_each(a, risky)) {
        assert_eq!(Vec::from_iter(after.iter().map(|it| it.abs())), values);
    }
}

#[test]
fn indices_are_checked() {
    for index in [-1, 3, i64::MAX] {
        let text = format!("index {index} is out of range for length 3");
        fails!(Fault, &text, i = [0, index], a = [1, 2, 3] => algo::reduce(algo::gather(&*i, &*a), 0, Sum));
        fails!(Fault, &text, i = [0, index], a = [1, 2], b = [0; 3] => algo::scatter(&*a, &*i, b));
    }
    fails!(Fault, "length 0", i = [0_i64], a = [0; 0] => algo::reduce(algo::gather(&*i, &*a), 0, Sum));
}

#[test]
fn lengths_are_checked() {
    let text = "the input has 3 elements, but the output has 2";
    fails!(Length, text, a = [1; 3], b = [0; 2] => algo::copy(&*a, b));
    fails!(Length, text, a = [1; 3], b = [0; 2] => algo::inclusive_scan(&*a, b, Sum));
    fails!(Length, "another input has 2", a = [1; 3], b = [0; 2] => algo::inner_product(&*a, &*b, 0));
    fails!(Length, "values has 2", a = [1; 3], b = [0; 2] => algo::sort_by_key(a, b));
    let text = "the result has 900 elements, but the output holds 5";
    fails!(Length, text, b = [0; 5] => algo::copy_if(0..1000, b, op!(|it| it >= 100)));
}

#[test]
fn rearranging_in_place_loses_nothing() {
    let values = Vec::from_iter((0..300).rev());
    for after in fails!(Fault, "zero", a = values => algo::remove_if(a, op!(|it: i32| 99 / it > 1)))
    {
        assert_eq!(after, values);
    }
    let far_apart_fail = op!(|a: i32, b: i32| a < b + 0 / ((a - b).abs() < 20) as i32);
    for mut after in fails!(Fault, "zero", a = values => algo::sort_by(a, far_apart_fail)) {
        after.sort();
        assert_eq!(after, Vec::from_iter(0..300));
    }
}

#[test]
fn an_inconsistent_comparator_loses_nothing() {
    let values =
        random::<u32>(if DEVICE.info().platform == "Oclgrind" { 300 } else { 50_000 }, u64::MAX);
    let mut expected = values.clone();
    expected.sort();
    let erratic = op!(|a: u32, b: u32| (a ^ b >> 1).count_ones() % 2 == 0);
    for (outcome, mut after) in in_each_place!(a = values => algo::sort_by(a, erratic)) {
        assert!(outcome.err().is_none_or(|error| error.to_string().contains("comparator")));
        after.sort();
        assert_eq!(after, expected);
    }
}

#[test]
fn two_devices_do_not_mix() -> hetero::Result<()> {
    let here = DeviceVec::from_elem(&DEVICE, 1, 3)?;
    let mut there = DeviceVec::from_elem(&Device::new()?, 1, 3)?;
    let doubled = algo::transform(&here, &mut there, op!(|x: i32| 2 * x));
    for error in [doubled.err(), algo::mismatch(&here, &there).err()] {
        assert!(error.unwrap().to_string().contains("another `Device`"));
    }
    Ok(())
}
