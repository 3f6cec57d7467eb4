//! Each name in an op stands for what it does in Rust.

use std::ops::Deref;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use hetero::ops::Number;
use hetero::{DeviceVec, ErrorKind, algo, op};

use crate::support::DEVICE;

#[test]
fn a_macros_names_are_not_those_of_its_caller() {
    macro_rules! shifted {
        ($offset:expr, $label:tt) => {{
            let offset = 100;
            op!(|mut n: i32| {
                $label: for _ in 0..3 {
                    'round: loop {
                        n += offset + $offset;
                        if n > 0 {
                            break $label;
                        }
                        break 'round;
                    }
                }
                n
            })
        }};
    }
    let offset = 1;
    assert_eq!(both!(a = [5, -1000] => algo::for_each(a, shifted!(offset, 'round))).1, [106, -697]);
}

#[test]
fn a_value_leaves_the_loop_that_its_label_means() {
    macro_rules! nested {
        ($label:tt) => {
            op!(|n: i32| $label: loop {
                let inner = 'round: loop {
                    if n > 0 {
                        break $label (n, true);
                    }
                    break 'round 0.5_f32;
                };
                break ((inner * 4.0) as i32, false);
            })
        };
    }
    let found = both!(a = [5, -5], b = [(0, true); 2] => algo::transform(&*a, b, nested!('round)));
    assert_eq!(found.2, [(5, true), (2, false)]);
}

#[test]
fn a_table_that_is_named_often_is_copied_once() {
    let table = [3_u64; 1000];
    let op = op!(|i: usize| table[i] + table[i + 1] + table[i + 2]);
    assert_eq!(size_of_val(&op), size_of_val(&op!(|i: usize| table[i])));
    assert_eq!(both!(a = [0; 2] => algo::tabulate(a, op)).1, [9; 2]);
}

#[test]
#[allow(unused_variables, reason = "nothing may read the outer variables")]
#[allow(clippy::never_loop, reason = "the label is what is tested")]
fn a_raw_name_is_the_plain_one() {
    let (first, second) = (100, 200);
    as_in_rust!([1, -2], |r#first: i32| {
        let second = first.r#abs();
        'r#all: loop {
            loop {
                break 'all;
            }
        }
        first + r#second
    });
}

#[test]
#[allow(non_camel_case_types, reason = "the names are what is tested")]
fn a_number_types_name_can_be_given_to_another() {
    type u8 = i16;
    as_in_rust!([300_i32, -7], |n: i32| (n as u8, u8::abs(n as u8), u8::from(n as i8)));
}

#[test]
fn a_generic_number_has_its_own_methods_in_both_places() {
    trait Contrary: Sized {
        #[expect(dead_code, reason = "the op must not call it")]
        fn min(self, _: Self) -> Self {
            self
        }
    }
    impl Contrary for f32 {}

    fn least<T: Number + Contrary + std::fmt::Debug>(values: [T; 2]) -> T {
        both!(a = values => algo::reduce(&*a, values[0], op!(|a: T, b: T| a.min(b)))).0
    }
    assert_eq!(least([2.0_f32, 1.0]), 1.0);
}

#[test]
fn a_divisor_that_changes_between_looks_still_faults() -> hetero::Result<()> {
    struct Flipping(AtomicBool);
    impl Deref for Flipping {
        type Target = (u32,);

        fn deref(&self) -> &(u32,) {
            if self.0.fetch_not(Relaxed) { &(1,) } else { &(0,) }
        }
    }
    static DIVISOR: (Flipping,) = (Flipping(AtomicBool::new(false)),);

    let mut numbers = DeviceVec::from_slice(&DEVICE, &[8_u32])?;
    let divided = algo::for_each(&mut numbers, op!(|it: u32| it / (*DIVISOR.0).0));
    assert_eq!(divided.unwrap_err().kind(), ErrorKind::Fault);
    Ok(())
}
