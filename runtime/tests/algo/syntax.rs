//! Each form that an op may hold means what it does in Rust.

use std::marker::PhantomData;

use hetero::vector::Float3;
use hetero::{algo, op};

#[hetero::datatype]
#[derive(Debug, PartialEq)]
enum Phase {
    Solid = -2,
    Liquid,
    Gas = 900,
}

#[hetero::datatype]
#[derive(Debug, PartialEq)]
struct Pair(u8, f32);

/// Reordered by the compiler, with names that mean something in OpenCL C.
#[derive(Clone, Copy, Debug, PartialEq, hetero::Datatype)]
struct Awkward<T> {
    global: bool,
    größe: T,
    r#type: Phase,
    marker: PhantomData<T>,
    grid: [[i16; 2]; 3],
    id: u128,
    place: Float3,
}

#[hetero::datatype]
#[derive(Debug, PartialEq)]
#[repr(C, packed)]
struct Packed {
    tag: u8,
    values: [i64; 2],
}

const NUMBERS: [i32; 8] = [0, 1, 2, 5, 12, 27, 40, -3];

#[test]
fn branches_and_loops() {
    as_in_rust!(NUMBERS, |n: i32| {
        let mut log = [0_i64; 6];
        'outer: for i in 0..n {
            for j in (i..=n).rev().step_by(3) {
                if j % 7 == 6 {
                    continue 'outer;
                } else if i * j > 600 {
                    break 'outer;
                }
                log[0] = log[0] * 3 % 1_000_003 + j as i64;
            }
        }
        for byte in (250..=u8::MAX).step_by(2).rev() {
            log[1] = log[1] * 2 + i64::from(byte);
        }
        for (a, b) in [(1, 2), (n, 4)] {
            log[2] += (a * b) as i64;
        }
        let mut rest = n;
        while rest > 1 && n / rest > 0 {
            rest /= 2;
        }
        log[3] = loop {
            rest += 4;
            if rest > 9 {
                break rest.into();
            }
        };
        if n == 40 {
            return log;
        }
        let sign;
        if n != 0 && 100 / n < 0 {
            log[4] = 1;
            sign = -1;
        } else {
            sign = 1;
        }
        log[log.len() - 1] = sign * (n == 0 || 100 / n > 9) as i64;
        log
    });
}

#[test]
fn patterns_scopes_and_order_of_evaluation() {
    const TWELVE: i32 = 12;
    as_in_rust!(NUMBERS, |n: i32| {
        let kind = match (n, n % 2 == 0) {
            (0 | TWELVE, _) => 'a',
            (small @ 1..=2, true) => (b'b' + small as u8) as char,
            (..0, _) => 'é',
            (odd, false) if odd > 9 => 'd',
            _ => 'e',
        };
        let (Pair(first, _), [_, mut n]) = (Pair(n as u8, 0.5), [0, n]);
        let sum = n + {
            n += 10;
            let n = n * 2;
            n + 1
        };
        let (mut at, mut counts) = (0, [0; 3]);
        counts[{
            at += 1;
            at
        }] += at + 5;
        (kind, first, n, sum, counts)
    });
}

#[test]
#[allow(clippy::unnecessary_cast, reason = "the casts are what is tested")]
fn literals_have_the_types_that_rustc_infers() {
    as_in_rust!([3_u8, 200], |n: u8| {
        let (late, default) = (1 << 40, 7 / 2);
        let wide: u64 = late;
        let third = 1.0 / 3.0;
        #[expect(clippy::unnecessary_cast, reason = "the cast gives the literal its type")]
        let cast = (3_000_000_000 as u64, !0 as u16, -128 as i8);
        (wide, default, third * n as f32, (1.0 / 3.0) as f32, cast, n / 3 * 2, const { 1 + 1 })
    });
}

#[test]
fn structs_of_any_layout() {
    let make = |n: i32| Awkward {
        global: n > 2,
        größe: i64::from(n),
        r#type: if n % 2 == 0 { Phase::Gas } else { Phase::Solid },
        marker: PhantomData,
        grid: [[n as i16, 1]; 3],
        id: u128::MAX / 7 - n.unsigned_abs() as u128,
        place: Float3([1.0, 2.0, n as f32]),
    };
    as_in_rust!(NUMBERS.map(make), |mut it: Awkward<i64>| {
        let Awkward { global, größe, .. } = it;
        it.grid[global as usize][1] -= it.r#type as i16;
        it.place.0[0] = it.place.0[2];
        let mut packed = Packed { tag: 1, values: [größe; 2] };
        packed.values[it.global as usize] *= 2;
        let r#type = match it.r#type {
            Phase::Gas => Phase::Liquid,
            other => other,
        };
        (Awkward { r#type, global: r#type == Phase::Liquid, marker: PhantomData, ..it }, packed)
    });
}

mod physics {
    const SPEEDS: [f32; 3] = [1.0, 2.5, 4.0];

    #[hetero::device_fn]
    fn speed(kind: usize) -> f32 {
        SPEEDS[kind]
    }

    #[hetero::device_fn]
    pub fn travel((kind, time): (usize, f32), limit: f32) -> f32 {
        if time < 0.0 {
            return 0.0;
        }
        (speed(kind) * time).min(limit * std::f32::consts::PI)
    }
}

#[test]
fn captures_constants_and_calls() {
    use physics::travel as go;

    struct Settings {
        name: String,
        limit: f32,
        table: [u16; 5000],
    }

    let settings =
        &Settings { name: "run".into(), limit: 9.0, table: std::array::from_fn(|at| at as u16) };
    let (offset, by_reference) = (settings.name.len(), &Pair(4, 0.25));
    as_in_rust!(NUMBERS, |n: i32| {
        let at = n.unsigned_abs() as usize;
        let trips = [go((at % 3, n as f32), settings.limit), physics::travel((1, 2.0), 1.0)];
        (trips, settings.table[at * 100 + offset], *by_reference, i32::MAX - n.abs())
    });

    let double = op!(|x: i32| 2 * x + offset as i32);
    let (_, found) = both!(a = [1, 2] => algo::for_each(a, op!(|x| double.call(double.call(x)))));
    assert_eq!(found, [13, 17]);
}

#[test]
fn a_variant_with_braces_keeps_its_value() {
    as_in_rust!(NUMBERS, |n: i32| if n > 2 { Phase::Gas {} } else { Phase::Solid });
}

#[test]
fn an_enum_with_padding_is_sorted() {
    #[hetero::datatype]
    #[derive(Debug, PartialEq)]
    #[repr(u8, align(4))]
    enum Level {
        Low,
        High,
    }
    assert_eq!(both!(a = [Level::High, Level::Low] => algo::sort(a)).1, [Level::Low, Level::High]);
}

#[test]
fn enums_of_any_size_are_cast_to_their_discriminants() {
    #[hetero::datatype]
    #[derive(Debug)]
    #[repr(i8, align(16))]
    enum Aligned {
        Below = -3,
        Above = 4,
    }
    #[hetero::datatype]
    #[derive(Debug)]
    #[repr(i128)]
    enum Wide {
        Far = -5 << 70 | 6,
    }
    let inputs = [(Aligned::Below, Wide::Far), (Aligned::Above, Wide::Far)];
    as_in_rust!(inputs, |(a, w): (Aligned, Wide)| (
        a as u64,
        a as i32,
        w as u16,
        Aligned::Below as u8
    ));
}

#[cfg(feature = "mpi")]
#[hetero::test(ranks = 3)]
fn an_op_reduces_across_ranks(world: &hetero::Comm) -> hetero::Result<()> {
    let base = 10;
    let append = op!(|a: (usize, usize), b: (usize, usize)| (
        a.0 * usize::pow(base, b.1 as u32) + b.0,
        a.1 + b.1
    ));
    assert_eq!(world.all_reduce((world.rank() + 1, 1), append)?, (123, 3));
    Ok(())
}
