//! Ops that are very long, tuples that are wide, and types of no size.

use std::marker::PhantomData;

use hetero::ops::{Max, Sum};
use hetero::{DeviceVec, algo, op};

use crate::support::DEVICE;

/// Calls a macro with 320 numbers.
macro_rules! with_hundreds {
    ($then:ident) => { with_hundreds!($then [. . . . . .] 1_u32 2_u32 3_u32 5_u32 8_u32) };
    ($then:ident [] $($number:tt)*) => { $then!($($number)*) };
    ($then:ident [. $($rest:tt)*] $($number:tt)*) => {
        with_hundreds!($then [$($rest)*] $($number)* $($number)*)
    };
}

const SOME: [u32; 6] = [0, 1, 77, 319, 320, 1000];

#[test]
fn hundreds_of_branches_and_arms() {
    macro_rules! branches {
        ($($number:tt)*) => {
            as_in_rust!(SOME, |n: u32| {
                let (mut branch, mut arm) = (0_u32, 0_u32);
                let by_if = $(if { branch += 1; branch == n } { $number } else)* { 0 };
                let by_match = match n { $(1.. if { arm += 1; arm == n } => $number,)* _ => 0 };
                (branch, by_if, arm, by_match)
            })
        };
    }
    with_hundreds!(branches);
}

#[test]
fn a_late_branch_is_taken_or_is_an_error() {
    macro_rules! branches {
        ($($number:tt)*) => {
            op!(|n: u32| {
                let mut at = 0;
                $(at += $number.min(1); if at == n { return at; })*
                0
            })
        };
    }
    let mut values = DeviceVec::from_slice(&DEVICE, &[300]).unwrap();
    let outcome = algo::for_each(&mut values, with_hundreds!(branches));
    match DEVICE.info().name.starts_with("llvmpipe") {
        true => assert!(outcome.unwrap_err().to_string().contains("follows at most 70")),
        false => assert_eq!(outcome.and_then(|()| values.get(0)).unwrap(), 300),
    }
}

#[test]
fn hundreds_of_operators_and_lets() {
    macro_rules! rows {
        ($($number:tt)*) => {
            as_in_rust!(SOME, |n: u32| {
                let mixed = n $(.rotate_left($number))*;
                $(let mixed = mixed / 2 + $number;)*
                (mixed, n $(+ $number)*, n == 0 $(|| n == $number)*)
            })
        };
    }
    with_hundreds!(rows);
}

#[test]
fn tuples_of_twelve_work_everywhere() {
    type Wide = (u8, i16, u32, i64, f32, f32, u8, u8, u8, u8, [u8; 2], u16);
    #[hetero::datatype]
    struct Holder(Wide);

    let wide = |last| (1, 1, 1, 1, 1.0, 1.0, 1, 1, 1, 1, [1; 2], last);
    let values = [wide(3), wide(1), wide(2)];
    assert_eq!(both!(a = values => algo::sort(a)).1, [wide(1), wide(2), wide(3)]);
    assert_eq!(both!(a = values => algo::reduce(&*a, wide(0), Max)).0, wide(3));
    assert_eq!(both!(a = values => algo::reduce(&*a, wide(0), Sum)).0.11, 6);
    as_in_rust!(values, |it: Wide| (
        Holder(it).0.11,
        it < (1, 1, 1, 1, 1.0, 1.0, 1, 1, 1, 1, [1; 2], 2)
    ));

    let ends = op!(|first: u8, _, _, _, _, _, _, _, _, _, _, last: u8| first + last);
    let (_, _, sums) = both!(a = [1_u8, 2], out = [0; 2] => {
        let a = &*a;
        algo::transform((a, a, a, a, a, a, a, a, a, a, a, 5..7), out, ends)
    });
    assert_eq!(sums, [6, 8]);
}

#[hetero::datatype]
#[derive(Debug, PartialEq)]
#[repr(Rust)]
enum Only {
    Seven = 7,
}

#[hetero::datatype]
#[derive(Debug, PartialEq)]
struct Sparse {
    before: (),
    first: u8,
    marker: PhantomData<u64>,
    only: (Only, [(); 3]),
    second: u8,
    none: [u32; 0],
}

#[test]
#[allow(clippy::zero_repeat_side_effects, reason = "the empty array is what is tested")]
fn parts_of_no_size_take_no_room() {
    let only = (Only::Seven, [(); 3]);
    let make = |first| Sparse { before: (), first, marker: PhantomData, only, second: 9, none: [] };
    as_in_rust!([0, 1, 200].map(make), |mut it: Sparse| {
        let Sparse { only: (Only::Seven, [_, unit, _]), none, .. } = it;
        it.before = unit;
        it.only.1[it.first as usize % 3] = it.before;
        for () in it.only.1 {
            it.second += only.0 as u8;
        }
        for element in none {
            it.first = element as u8 + it.none[it.first as usize] as u8;
        }
        (Sparse { marker: PhantomData, none: [3; 0], ..it }, it.only == only, it.only.0 as i64)
    });
}

#[test]
fn elements_of_no_size_are_folded_scanned_and_sorted() {
    let (units, first) = ([(); 1000], op!(|a: (), _: ()| a));
    both!(a = units => algo::reduce(&*a, (), first));
    both!(a = units => algo::inclusive_scan_in_place(a, first));
    both!(a = [[0_u64; 0]; 1000] => algo::exclusive_scan_in_place(a, [], Sum));
    assert_eq!(both!(a = units => algo::count(&*a, ())).0, 1000);
    assert_eq!(both!(a = [3, 1, 2], b = [(); 3] => algo::sort_by_key(a, b)).1, [1, 2, 3]);
}
