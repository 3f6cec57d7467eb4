//! The operators of an op on the host, which act as in a release build and never panic.
//!
//! Going through these functions also keeps out overloaded operators, which no device has.

#![allow(missing_docs, reason = "each function is named after its operator or method")]

use std::cmp::Ordering::{Equal, Greater, Less};
use std::ops::{BitAnd, BitOr, BitXor, Neg, Not};

use super::Comparable;
use super::fault::{Cause, Fault};
use super::order::partial_order;
use crate::datatype::Sealed;

type Outcome<T> = Result<T, Fault>;

/// `f32`, `f64`, or an integer of up to 64 bits.
#[diagnostic::on_unimplemented(
    message = "an op does arithmetic only on numbers of up to 64 bits, not on `{Self}`",
    note = "a device has no overloaded operators or methods: write a `#[hetero::device_fn]`"
)]
pub trait Number: Comparable + PartialOrd + Sealed {
    #[doc(hidden)]
    const IS_INTEGER: bool;
    #[doc(hidden)]
    fn operate(self, operator: Operator, other: Self) -> Outcome<Self>;
    #[doc(hidden)]
    fn from_index(index: usize) -> Self;
}

/// An integer of up to 64 bits.
#[diagnostic::on_unimplemented(
    message = "an op needs an integer of up to 64 bits here, not `{Self}`"
)]
pub trait Integer: Number {
    #[doc(hidden)]
    fn widen(self) -> i128;
}

/// `f32` or `f64`.
#[diagnostic::on_unimplemented(message = "an op needs `f32` or `f64` here, not `{Self}`")]
pub trait Float: Number {}

#[diagnostic::on_unimplemented(
    message = "an op has bit operators only for `bool` and integers of up to 64 bits, not for `{Self}`"
)]
pub trait Bits:
    Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Sealed
    + Sized
{
}

impl Bits for bool {}

/// Those of one operand ignore the other.
#[derive(Clone, Copy, Debug)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    DivEuclid,
    RemEuclid,
    Neg,
    Abs,
    Shl(u32),
    Shr(u32),
    Pow(u32),
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl Bits for $type {}

        impl Integer for $type {
            #[inline(always)]
            fn widen(self) -> i128 {
                self as i128
            }
        }

        impl Number for $type {
            const IS_INTEGER: bool = true;

            #[inline(always)]
            fn operate(self, operator: Operator, other: Self) -> Outcome<Self> {
                let cause = if other == 0 { Cause::DivisionByZero } else { Cause::DivisionOverflow };
                Ok(match operator {
                    Operator::Add => self.wrapping_add(other),
                    Operator::Sub => self.wrapping_sub(other),
                    Operator::Mul => self.wrapping_mul(other),
                    Operator::Div => self.checked_div(other).ok_or(cause)?,
                    Operator::Rem => self.checked_rem(other).ok_or(cause)?,
                    Operator::DivEuclid => self.checked_div_euclid(other).ok_or(cause)?,
                    Operator::RemEuclid => self.checked_rem_euclid(other).ok_or(cause)?,
                    Operator::Neg => self.wrapping_neg(),
                    Operator::Abs => self.abs_diff(0) as Self,
                    Operator::Shl(bits) => self.wrapping_shl(bits),
                    Operator::Shr(bits) => self.wrapping_shr(bits),
                    Operator::Pow(exponent) => self.wrapping_pow(exponent),
                })
            }

            #[inline(always)]
            fn from_index(index: usize) -> Self {
                index as Self
            }
        }
    )*};
}

integers!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);

macro_rules! floats {
    ($($type:ty),*) => {$(
        impl Float for $type {}

        impl Number for $type {
            const IS_INTEGER: bool = false;

            #[inline(always)]
            fn operate(self, operator: Operator, other: Self) -> Outcome<Self> {
                Ok(match operator {
                    Operator::Add => self + other,
                    Operator::Sub => self - other,
                    Operator::Mul => self * other,
                    Operator::Div => self / other,
                    Operator::Rem => self % other,
                    Operator::DivEuclid => self.div_euclid(other),
                    Operator::RemEuclid => self.rem_euclid(other),
                    Operator::Neg => -self,
                    Operator::Abs => self.abs(),
                    Operator::Shl(_) | Operator::Shr(_) | Operator::Pow(_) => unreachable!("for integers"),
                })
            }

            #[inline(always)]
            fn from_index(index: usize) -> Self {
                index as Self
            }
        }
    )*};
}

floats!(f32, f64);

macro_rules! functions {
    ($($name:ident[$($generics:tt)*]($($argument:ident: $type:ty),*) -> $output:ty = $body:expr;)*) => {$(
        #[inline(always)]
        pub fn $name<$($generics)*>($($argument: $type),*) -> Outcome<$output> {
            $body
        }
    )*};
}

#[inline(always)]
fn require(condition: bool) -> Outcome<()> {
    if condition { Ok(()) } else { Err(Cause::Domain.into()) }
}

functions! {
    add[T: Number](a: T, b: T) -> T = a.operate(Operator::Add, b);
    sub[T: Number](a: T, b: T) -> T = a.operate(Operator::Sub, b);
    mul[T: Number](a: T, b: T) -> T = a.operate(Operator::Mul, b);
    div[T: Number](a: T, b: T) -> T = a.operate(Operator::Div, b);
    rem[T: Number](a: T, b: T) -> T = a.operate(Operator::Rem, b);
    div_euclid[T: Number](a: T, b: T) -> T = a.operate(Operator::DivEuclid, b);
    rem_euclid[T: Number](a: T, b: T) -> T = a.operate(Operator::RemEuclid, b);
    neg[T: Number + Neg](a: T) -> T = a.operate(Operator::Neg, a);
    abs[T: Number + Neg](a: T) -> T = a.operate(Operator::Abs, a);
    clamp[T: Number](a: T, low: T, high: T) -> T =
        require(low <= high).map(|()| if a < low { low } else if a > high { high } else { a });

    shl[T: Integer, U: Integer](a: T, bits: U) -> T = a.operate(Operator::Shl(bits.widen() as u32), a);
    shr[T: Integer, U: Integer](a: T, bits: U) -> T = a.operate(Operator::Shr(bits.widen() as u32), a);
    pow[T: Integer](a: T, exponent: u32) -> T = a.operate(Operator::Pow(exponent), a);
    div_ceil[T: Integer](a: T, b: T) -> T = {
        let rounds_up = rem(a, b)?.widen() * b.widen().signum() > 0;
        add(div(a, b)?, T::from_index(rounds_up.into()))
    };
    ilog2[T: Integer](a: T) -> u32 = require(a.widen() > 0).map(|()| (a.widen() as u64).ilog2());
    isqrt[T: Integer](a: T) -> T =
        require(a.widen() >= 0).map(|()| T::from_index((a.widen() as u64).isqrt() as usize));

    not[T: Bits](a: T) -> T = Ok(!a);
    bitand[T: Bits](a: T, b: T) -> T = Ok(a & b);
    bitor[T: Bits](a: T, b: T) -> T = Ok(a | b);
    bitxor[T: Bits](a: T, b: T) -> T = Ok(a ^ b);

    eq[T: Comparable](a: T, b: T) -> bool = Ok(partial_order(&a, &b) == Some(Equal));
    ne[T: Comparable](a: T, b: T) -> bool = Ok(partial_order(&a, &b) != Some(Equal));
    lt[T: Comparable](a: T, b: T) -> bool = Ok(partial_order(&a, &b) == Some(Less));
    gt[T: Comparable](a: T, b: T) -> bool = Ok(partial_order(&a, &b) == Some(Greater));
    le[T: Comparable](a: T, b: T) -> bool = Ok(matches!(partial_order(&a, &b), Some(Less | Equal)));
    ge[T: Comparable](a: T, b: T) -> bool = Ok(matches!(partial_order(&a, &b), Some(Greater | Equal)));
}
