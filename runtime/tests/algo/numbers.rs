//! Operators and methods give what a release build does, at the edges of each type.

use hetero::ops::{Max, Min};
use hetero::{algo, op};

use crate::support::{DEVICE, pairs};

macro_rules! integers {
    ($($name:ident: $type:ident $(, |$a:ident| $own:expr)?;)*) => {$(
        #[test]
        fn $name() {
            const EDGES: [$type; 12] =
                [0, 1, 2, 7, 64, 100, $type::MAX, $type::MAX - 1, $type::MAX / 3, $type::MIN, !0, !6];
            let all = pairs(&EDGES, &EDGES);

            let wrapping = op!(|(a, b): ($type, $type)| [a + b, a - b, a * b, a << b, a >> b, a.pow(b as u32)]);
            let expected = all.iter().map(|&(a, b)| {
                let bits = b as u32;
                [a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b), a.wrapping_shl(bits), a.wrapping_shr(bits), a.wrapping_pow(bits)]
            });
            let (_, _, found) = both!(a = all, out = [[0; 6]; 144] => algo::transform(&*a, out, wrapping));
            assert_eq!(found, Vec::from_iter(expected));

            as_in_rust!(&all, |(a, b): ($type, $type)| {
                let divides = b != 0 && (a != $type::MIN || b != !0 || a == 0);
                (
                    if divides { [a / b, a % b, a.div_euclid(b), a.rem_euclid(b)] } else { [0; 4] },
                    [!a, a & b, a | b, a ^ b, a.min(b), a.max(b), a.clamp(a.min(b).min(5), 99)],
                    [a.saturating_add(b), a.saturating_sub(b), a.saturating_mul(b), a.wrapping_neg()],
                    [a.rotate_left(b as u32), a.rotate_right(b as u32), a.swap_bytes(), a.reverse_bits()],
                    [a.count_ones(), a.count_zeros(), a.leading_zeros(), a.trailing_zeros(), a.leading_ones(), a.trailing_ones()],
                    (a.abs_diff(b), if a > 0 { (a.ilog2(), a.isqrt()) } else { (0, 0) }),
                    [a < b, a <= b, a == b, a != b, a >= b, a > b],
                    (a as i8, a as u16, a as i32, a as u64, a as f32),
                    $({ let $a = (a, b); $own },)?
                )
            });
            if DEVICE.info().double {
                as_in_rust!(EDGES, |a: $type| a as f64);
            }
        }
    )*};
}

integers! {
    signed_bytes: i8, |it| (it.0.signum(), it.0.unsigned_abs(), it.0.wrapping_abs(), it.0.is_negative());
    unsigned_shorts: u16, |it| (it.0.div_ceil(it.1.max(1)), it.0.is_power_of_two(), it.0.is_multiple_of(it.1));
    signed_words: i32, |it| (it.0.cast_unsigned(), it.0.is_positive(), i64::from(it.1));
    signed_longs: i64, |it| (it.0.signum(), it.0.unsigned_abs());
    unsigned_longs: u64, |it| (it.0.div_ceil(it.1.max(1)), it.0.cast_signed());
}

macro_rules! floats {
    ($($name:ident: $type:ident;)*) => {$(
        #[test]
        fn $name() {
            let edges: [$type; 14] = [
                0.0, 0.1, 0.5, -1.5, 2.5, -3.7, 255.9, 2_147_483_648.0, -1e19, 1e30,
                $type::MIN_POSITIVE, $type::INFINITY, $type::NEG_INFINITY, $type::NAN,
            ];
            as_in_rust!(pairs(&edges, &edges), |(a, b): ($type, $type)| (
                [a + b, a - b, a * b, a / b, a % b, -a, a * a + b, a.mul_add(a, b), a.sqrt(), a.recip()],
                [a.min(b), a.max(b), a.abs(), a.signum(), a.clamp(-1.0, 1.0), a.div_euclid(b), a.rem_euclid(b)],
                [a.floor(), a.ceil(), a.round(), a.round_ties_even(), a.trunc(), a.fract(), a.copysign(b)],
                [a.to_degrees(), a.to_radians(), $type::from_bits(a.to_bits() ^ 1 << 20)],
                [a < b, a <= b, a == b, a != b, a >= b, a > b, a.total_cmp(&b).is_ge()],
                [a.is_nan(), a.is_finite(), a.is_infinite(), a.is_normal(), a.is_sign_negative()],
                (a as i8, a as u8, a as i32, a as u32, a as i64, a as u64, a as f32),
                [(a, b) < (b, a), (a, b) >= (a, a), [a, b] == [a, b], (a, 1) != (b, 1)],
            ));
            if DEVICE.info().double {
                as_in_rust!(edges, |a: $type| a as f64);
            }
        }
    )*};
}

floats! {
    singles: f32;
    doubles: f64;
}

#[test]
fn library_functions_agree_closely() {
    let functions = op!(|x: f64| [
        x.cbrt(),
        x.exp(),
        x.exp2(),
        x.exp_m1(),
        x.ln(),
        x.ln_1p(),
        x.log(3.0),
        x.log2(),
        x.log10(),
        x.powf(1.7),
        x.powi(-3),
        x.hypot(2.0),
        f64::sin(x),
        x.cos(),
        x.tan(),
        x.asin(),
        x.acos(),
        x.atan(),
        x.atan2(-2.0),
        x.sin_cos().1,
        x.sinh(),
        x.cosh(),
        x.tanh(),
        x.asinh(),
        (x + 1.0).acosh(),
        x.atanh(),
    ]);
    let [(_, _, on_host), (_, _, on_device)] = in_each_place!(a = [0.1, 0.5, 0.9], out = [[0.0; 26]; 3] => algo::transform(&*a, out, functions).unwrap());
    for (index, (a, b)) in on_host.as_flattened().iter().zip(on_device.as_flattened()).enumerate() {
        assert!((a / b - 1.0).abs() < 1e-14, "function {}: {a} and {b}", index % 26);
    }
}

#[test]
fn min_and_max_pass_a_nan_on_from_either_side() {
    let edges = [f32::NAN, -f32::NAN, -0.0, 0.0, -1.5, 2.0, f32::INFINITY, f32::NEG_INFINITY];
    let all = pairs(&edges, &edges);
    let expected = all.iter().map(|&(a, b)| match a.total_cmp(&b).is_le() {
        _ if a.is_nan() || b.is_nan() => (f32::NAN, f32::NAN),
        true => (a, b),
        false => (b, a),
    });
    let expected = format!("{:?}", Vec::from_iter(expected));
    let (min, max) = (Min, Max);
    let extremes = op!(|(a, b): (f32, f32)| (min.call(a, b), max.call(a, b)));
    for (_, _, found) in in_each_place!(a = all, out = [(0.0, 0.0); 64] => algo::transform(&*a, out, extremes).unwrap())
    {
        assert_eq!(format!("{found:?}"), expected);
    }

    let mut residuals = [1.0_f32; 1000];
    residuals[617] = f32::NAN;
    for (greatest, _) in in_each_place!(a = residuals => algo::reduce(&*a, 0.0, Max).unwrap()) {
        assert!(greatest.is_nan());
    }
}
