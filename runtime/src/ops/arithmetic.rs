//! The operators of an op on the host, which act as in a release build and never panic.
//!
//! Going through these functions also keeps out overloaded operators, which no device has.

#![allow(missing_docs, reason = "each function is named after its operator")]
#![allow(private_bounds, reason = "users' own generic code must not see the names of the methods")]

use std::cmp::Ordering::{Equal, Greater, Less};
use std::ops::{BitAnd, BitOr, BitXor, Neg, Not};

use super::Comparable;
use super::device_methods::{FloatMethods, IntegerMethods, NumberMethods};
use super::fault::{Cause, Fault};
use super::order::partial_order;
use crate::Datatype;
use crate::datatype::Sealed;

/// `f32`, `f64`, or an integer of up to 64 bits.
#[diagnostic::on_unimplemented(
    message = "an op does arithmetic only on numbers of up to 64 bits, not on `{Self}`",
    note = "a device has no overloaded operators or methods: write a `#[hetero::device_fn]`"
)]
pub trait Number: Comparable + PartialOrd + NumberMethods<Self> + Sealed {
    #[doc(hidden)]
    const IS_INTEGER: bool;
    /// The unsigned integer of this size.
    #[doc(hidden)]
    type UnsignedTwin: Datatype;
    #[doc(hidden)]
    type SignedTwin: Datatype;

    #[doc(hidden)]
    fn operate(self, operator: Operator, other: Self) -> Self;
    #[doc(hidden)]
    fn check_divisor(self, _divisor: Self) -> Result<(), Fault> {
        Ok(())
    }
    #[doc(hidden)]
    fn from_index(index: usize) -> Self;
}

/// An integer of up to 64 bits.
#[diagnostic::on_unimplemented(
    message = "an op needs an integer of up to 64 bits here, not `{Self}`"
)]
pub trait Integer: Number + IntegerMethods<Self> {
    #[doc(hidden)]
    fn widen(self) -> i128;
}

/// `f32` or `f64`.
#[diagnostic::on_unimplemented(message = "an op needs `f32` or `f64` here, not `{Self}`")]
pub trait Float: Number + FloatMethods<Self> {}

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

/// Those of one operand ignore the other. A divisor must have been checked.
#[derive(Clone, Copy, Debug)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Neg,
    Abs,
    Shl(u32),
    Shr(u32),
}

macro_rules! integers {
    ($($signed:ty, $unsigned:ty;)*) => {$(
        integers!($signed: $signed, $unsigned);
        integers!($unsigned: $signed, $unsigned);
    )*};
    ($type:ty: $signed:ty, $unsigned:ty) => {
        impl Bits for $type {}

        impl Integer for $type {
            #[inline(always)]
            fn widen(self) -> i128 {
                self as i128
            }
        }

        impl Number for $type {
            const IS_INTEGER: bool = true;
            type UnsignedTwin = $unsigned;
            type SignedTwin = $signed;

            #[inline(always)]
            fn operate(self, operator: Operator, other: Self) -> Self {
                match operator {
                    Operator::Add => self.wrapping_add(other),
                    Operator::Sub => self.wrapping_sub(other),
                    Operator::Mul => self.wrapping_mul(other),
                    Operator::Div => self / other,
                    Operator::Rem => self % other,
                    Operator::Neg => self.wrapping_neg(),
                    Operator::Abs => self.abs_diff(0) as Self,
                    Operator::Shl(bits) => self.wrapping_shl(bits),
                    Operator::Shr(bits) => self.wrapping_shr(bits),
                }
            }

            #[inline(always)]
            fn check_divisor(self, divisor: Self) -> Result<(), Fault> {
                match self.checked_div(divisor) {
                    Some(_) => Ok(()),
                    None if divisor == 0 => Err(Cause::DivisionByZero.into()),
                    None => Err(Cause::DivisionOverflow.into()),
                }
            }

            #[inline(always)]
            fn from_index(index: usize) -> Self {
                index as Self
            }
        }
    };
}

integers!(i8, u8; i16, u16; i32, u32; i64, u64; isize, usize;);

macro_rules! floats {
    ($($type:ty: $signed:ty, $unsigned:ty;)*) => {$(
        impl Float for $type {}

        impl Number for $type {
            const IS_INTEGER: bool = false;
            type UnsignedTwin = $unsigned;
            type SignedTwin = $signed;

            #[inline(always)]
            fn operate(self, operator: Operator, other: Self) -> Self {
                match operator {
                    Operator::Add => self + other,
                    Operator::Sub => self - other,
                    Operator::Mul => self * other,
                    Operator::Div => self / other,
                    Operator::Rem => self % other,
                    Operator::Neg => -self,
                    Operator::Abs => self.abs(),
                    Operator::Shl(_) | Operator::Shr(_) => unreachable!("for integers"),
                }
            }

            #[inline(always)]
            fn from_index(index: usize) -> Self {
                index as Self
            }
        }
    )*};
}

floats!(f32: i32, u32; f64: i64, u64;);

macro_rules! functions {
    ($($name:ident[$($generics:tt)*]($($argument:ident: $type:ty),*) -> $output:ty = $body:expr;)*) => {$(
        #[inline(always)]
        pub fn $name<$($generics)*>($($argument: $type),*) -> $output {
            $body
        }
    )*};
}

functions! {
    add[T: Number](a: T, b: T) -> T = a.operate(Operator::Add, b);
    sub[T: Number](a: T, b: T) -> T = a.operate(Operator::Sub, b);
    mul[T: Number](a: T, b: T) -> T = a.operate(Operator::Mul, b);
    neg[T: Number + Neg](a: T) -> T = a.operate(Operator::Neg, a);
    div[T: Number](a: T, b: T) -> Result<T, Fault> = { a.check_divisor(b)?; Ok(a.operate(Operator::Div, b)) };
    rem[T: Number](a: T, b: T) -> Result<T, Fault> = { a.check_divisor(b)?; Ok(a.operate(Operator::Rem, b)) };

    shl[T: Integer, U: Integer](a: T, bits: U) -> T = a.operate(Operator::Shl(bits.widen() as u32), a);
    shr[T: Integer, U: Integer](a: T, bits: U) -> T = a.operate(Operator::Shr(bits.widen() as u32), a);

    not[T: Bits](a: T) -> T = !a;
    bitand[T: Bits](a: T, b: T) -> T = a & b;
    bitor[T: Bits](a: T, b: T) -> T = a | b;
    bitxor[T: Bits](a: T, b: T) -> T = a ^ b;

    eq[T: Comparable](a: T, b: T) -> bool = partial_order(&a, &b) == Some(Equal);
    ne[T: Comparable](a: T, b: T) -> bool = partial_order(&a, &b) != Some(Equal);
    lt[T: Comparable](a: T, b: T) -> bool = partial_order(&a, &b) == Some(Less);
    gt[T: Comparable](a: T, b: T) -> bool = partial_order(&a, &b) == Some(Greater);
    le[T: Comparable](a: T, b: T) -> bool = matches!(partial_order(&a, &b), Some(Less | Equal));
    ge[T: Comparable](a: T, b: T) -> bool = matches!(partial_order(&a, &b), Some(Greater | Equal));
}
