//! The one list of the methods of numbers that an op may call. Each row becomes an op of its own,
//! and a name in the docs.
//!
//! The host calls the number's own method, or evaluates what follows `=>`, once the check `after`
//! which it runs has passed. A device evaluates the C, in which `Self` is the receiver's type, and
//! `scalars.cl` has the other words. A method exists only for the types that have it in Rust, so
//! that no trait of the user's can be meant instead.

#![allow(non_camel_case_types, reason = "each is named after its method")]

#[macro_use]
mod rows;

use super::Function;
use super::arithmetic::{self, Float, Integer, Number, Operation};
use super::calls::{HasFunction, Unchanged, id};
use super::fault::{Cause, Fault};
use super::source::{Hole, Source};
use super::typing::Scalar;
use crate::Datatype;
use crate::datatype::Sealed;

type Unsigned<T> = <T as Number>::UnsignedTwin;
type Signed<T> = <T as Number>::SignedTwin;

#[inline(always)]
fn require(condition: bool) -> Result<(), Fault> {
    if condition { Ok(()) } else { Err(Cause::Domain.into()) }
}

methods! {
    "Any number":
    trait NumberMethods: Number [i8, i16, i32, i64, isize, u8, u16, u32, u64, usize, f32, f64] {
        min(a, b: T) -> T { "b < a || a != a ? b : a" };
        max(a, b: T) -> T { "b > a || a != a ? b : a" };
        abs(a) -> T where arithmetic::Signed { "OF(magnitude, Self)(a)" } => a.operate(Operation::Abs, a);
        clamp(a, b: T, c: T) -> T { "require(fault, b <= c), a < b ? b : a > c ? c : a" }, after require(b <= c);
        div_euclid(a, b: T) -> T {
            "OF(quotient, Self)(fault, a, b) - (OF(rem, Self)(fault, a, b) < 0 ? b > 0 ? 1 : -1 : 0)"
        }, after a.check_divisor(b);
        rem_euclid(a, b: T) -> T {
            "a = OF(rem, Self)(fault, a, b), a < 0 ? OF(add, Self)(fault, a, OF(magnitude, Self)(b)) : a"
        }, after a.check_divisor(b);
    }

    "Signed numbers":
    trait SignedMethods: SignedMethods<T> [i8, i16, i32, i64, isize, f32, f64] {
        signum(a) -> T { "a != a || !a && !IS_FLOAT(Self) ? a : OF(total_order, Self)(a, 0) < 0 ? -1 : 1" };
    }

    "Integers":
    trait IntegerMethods: Integer [i8, i16, i32, i64, isize, u8, u16, u32, u64, usize] {
        pow(a, b: u32) -> T { "OF(power, Self)(a, b)" } => a.wrapping_pow(b);
        isqrt(a) -> T { "require(fault, a >= 0), OF(root, Self)(a)" }, after require(a.widen() >= 0);
        ilog2(a) -> u32 { "require(fault, a > 0), WIDTH(Self) - 1 - clz((Unsigned)a)" }, after require(a > 0);
        div_ceil(a, b: T) -> T {
            "OF(div, Self)(fault, a, b) + (OF(rem, Self)(fault, a, b) && (a < 0) == (b < 0))"
        }, after a.check_divisor(b) => a / b + T::from((a % b).widen() * b.widen().signum() > 0);
        abs_diff(a, b: T) -> Unsigned<T> { "a < b ? (Word)b - (Word)a : (Word)a - (Word)b" };
        wrapping_add(a, b: T) -> T { "OF(add, Self)(fault, a, b)" };
        wrapping_sub(a, b: T) -> T { "OF(sub, Self)(fault, a, b)" };
        wrapping_mul(a, b: T) -> T { "OF(mul, Self)(fault, a, b)" };
        wrapping_neg(a) -> T { "OF(neg, Self)(fault, a)" };
        wrapping_pow(a, b: u32) -> T { "OF(power, Self)(a, b)" };
        wrapping_shl(a, b: u32) -> T { "OF(shl, Self)(fault, a, b)" };
        wrapping_shr(a, b: u32) -> T { "OF(shr, Self)(fault, a, b)" };
        saturating_add(a, b: T) -> T {
            "b < 0 ? (a < LEAST(Self) - b ? LEAST(Self) : a + b) : a > GREATEST(Self) - b ? GREATEST(Self) : a + b"
        };
        saturating_sub(a, b: T) -> T {
            "b < 0 ? (a > GREATEST(Self) + b ? GREATEST(Self) : a - b) : a < LEAST(Self) + b ? LEAST(Self) : a - b"
        };
        saturating_mul(a, b: T) -> T {
            "OF(product_up_to, Self)(a, b, (a < 0) != (b < 0) ? LEAST(Self) : GREATEST(Self))"
        };
        count_ones(a) -> u32 { "popcount((Unsigned)a)" };
        count_zeros(a) -> u32 { "popcount((Unsigned)~a)" };
        leading_ones(a) -> u32 { "clz((Unsigned)~a)" };
        leading_zeros(a) -> u32 { "clz((Unsigned)a)" };
        trailing_ones(a) -> u32 { "popcount((Unsigned)(a & (~(Word)a - 1)))" };
        trailing_zeros(a) -> u32 { "popcount((Unsigned)(~a & ((Word)a - 1)))" };
        rotate_left(a, b: u32) -> T { "(Word)(Unsigned)a << b % WIDTH(Self) | (Word)(Unsigned)a >> -b % WIDTH(Self)" };
        rotate_right(a, b: u32) -> T { "(Word)(Unsigned)a >> b % WIDTH(Self) | (Word)(Unsigned)a << -b % WIDTH(Self)" };
        swap_bytes(a) -> T { "OF(reversed, Self)(a, 8)" };
        reverse_bits(a) -> T { "OF(reversed, Self)(a, 1)" };
    }

    "Signed integers":
    trait SignedIntegerMethods: SignedIntegerMethods<T> [i8, i16, i32, i64, isize] {
        unsigned_abs(a) -> Unsigned<T> { "OF(magnitude, Self)(a)" };
        wrapping_abs(a) -> T { "OF(magnitude, Self)(a)" };
        is_positive(a) -> bool { "a > 0" };
        is_negative(a) -> bool { "a < 0" };
        cast_unsigned(a) -> Unsigned<T> { "a" };
    }

    "Unsigned integers":
    trait UnsignedIntegerMethods: UnsignedIntegerMethods<T> [u8, u16, u32, u64, usize] {
        is_power_of_two(a) -> bool { "popcount(a) == 1" };
        is_multiple_of(a, b: T) -> bool { "b ? a % b == 0 : a == 0" };
        cast_signed(a) -> Signed<T> { "a" };
    }

    "Floats":
    trait FloatMethods: Float [f32, f64] {
        sqrt(a) -> T { "sqrt(a)" };
        cbrt(a) -> T { "cbrt(a)" };
        hypot(a, b: T) -> T { "hypot(a, b)" };
        recip(a) -> T { "1 / a" };
        mul_add(a, b: T, c: T) -> T { "fma(a, b, c)" };
        powf(a, b: T) -> T { "pow(a, b)" };
        powi(a, b: i32) -> T { "b < 0 ? 1 / OF(power, Self)(a, -(u32)b) : OF(power, Self)(a, b)" };
        exp(a) -> T { "exp(a)" };
        exp2(a) -> T { "exp2(a)" };
        exp_m1(a) -> T { "expm1(a)" };
        ln(a) -> T { "log(a)" };
        ln_1p(a) -> T { "log1p(a)" };
        log(a, b: T) -> T { "log(a) / log(b)" };
        log2(a) -> T { "log2(a)" };
        log10(a) -> T { "log10(a)" };
        sin(a) -> T { "sin(a)" };
        cos(a) -> T { "cos(a)" };
        sin_cos(a) -> (T, T) { "PAIR(_0, sin(a), cos(a))" };
        tan(a) -> T { "tan(a)" };
        asin(a) -> T { "asin(a)" };
        acos(a) -> T { "acos(a)" };
        atan(a) -> T { "atan(a)" };
        atan2(a, b: T) -> T { "atan2(a, b)" };
        sinh(a) -> T { "sinh(a)" };
        cosh(a) -> T { "cosh(a)" };
        tanh(a) -> T { "tanh(a)" };
        asinh(a) -> T { "asinh(a)" };
        acosh(a) -> T { "acosh(a)" };
        atanh(a) -> T { "atanh(a)" };
        floor(a) -> T { "floor(a)" };
        ceil(a) -> T { "ceil(a)" };
        round(a) -> T { "round(a)" };
        round_ties_even(a) -> T { "rint(a)" };
        trunc(a) -> T { "trunc(a)" };
        fract(a) -> T { "a - trunc(a)" };
        copysign(a, b: T) -> T { "copysign(a, b)" };
        to_degrees(a) -> T { "a * OF(DEGREES, Self)" };
        to_radians(a) -> T { "a * (OF(PI, Self) / 180)" };
        to_bits(a) -> Unsigned<T> { "OF(bits, Self)(a)" };
        is_nan(a) -> bool { "a != a" };
        is_finite(a) -> bool { "fabs(a) < INFINITY" };
        is_infinite(a) -> bool { "fabs(a) == INFINITY" };
        is_normal(a) -> bool { "isnormal(a) != 0" };
        is_sign_positive(a) -> bool { "OF(total_order, Self)(a, 0) >= 0" };
        is_sign_negative(a) -> bool { "OF(total_order, Self)(a, 0) < 0" };
        total_cmp(a, b: T) -> i8 { "OF(total_order, Self)(a, b)" } => a.total_cmp(&b) as i8;
    }
}

/// The op of a conversion between scalars, which is a cast on a device.
fn conversion<T: Datatype, U: Datatype>(
    on_host: impl Fn(U) -> T + Copy,
) -> impl Function<(U,), Output = T> {
    let on_device = |source: &mut Source| {
        let holes =
            [Hole::Type(T::LAYOUT), Hole::Type(U::LAYOUT), Hole::Cast(U::LAYOUT, T::LAYOUT)];
        source.function("_0 NAME(CONTEXT, _1 a) { return _2(a); }", &holes)
    };
    // SAFETY: the text has the closure's signature, and touches no memory.
    unsafe { super::typing::op(move |(it,)| Ok(on_host(it)), on_device) }
}

// SAFETY: the op is a sealed one.
unsafe impl<T: Scalar + From<U>, U: Scalar> HasFunction<{ id("from") }, (U,)> for T {
    type Returned = T;
    type Receiver = Unchanged;

    fn op() -> impl Function<(U,), Output = T> {
        conversion(T::from)
    }
}

// SAFETY: the op is a sealed one.
unsafe impl<T: Float> HasFunction<{ id("from_f64") }, (f64,)> for T {
    type Returned = T;
    type Receiver = Unchanged;

    fn op() -> impl Function<(f64,), Output = T> {
        conversion(T::from_float)
    }
}
