//! The operators of an op on the host, which act as in a release build and never panic.

#![allow(missing_docs, reason = "each function is named after its operator")]
#![allow(private_bounds, reason = "users' own generic code must not see the names of the methods")]

use std::cmp::Ordering::{Equal, Greater, Less};

use super::Comparable;
use super::calls::Operator;
use super::device_methods::{FloatMethods, IntegerMethods, NumberMethods, SignedMethods};
use super::fault::{Cause, Fault};
use super::order::partial_order;
use super::source::{Callee, Source};
use crate::Datatype;
use crate::datatype::Sealed;

/// `f32`, `f64`, or an integer of up to 64 bits.
#[diagnostic::on_unimplemented(
    message = "an op has this operator or method only for numbers of up to 64 bits, not for `{Self}`",
    note = "for a type of your own, put `#[hetero::device_fn]` on the `impl` that has it"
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
    fn operate(self, operation: Operation, other: Self) -> Self;
    #[doc(hidden)]
    fn check_divisor(self, _divisor: Self) -> Result<(), Fault> {
        Ok(())
    }
    #[doc(hidden)]
    fn from_index(index: usize) -> Self;
    #[doc(hidden)]
    fn to_index(self) -> usize;
}

/// An integer of up to 64 bits.
#[diagnostic::on_unimplemented(
    message = "an op needs an integer of up to 64 bits here, not `{Self}`"
)]
pub trait Integer: Number + Bits + IntegerMethods<Self> {
    #[doc(hidden)]
    fn widen(self) -> i128;
}

/// `f32` or `f64`. In an op, a literal of a generic one is `T::from(0.5)`, or `T::from_f64(0.1)` on a
/// device that has `f64`.
#[diagnostic::on_unimplemented(
    message = "an op needs `f32` or `f64` here, not `{Self}`",
    note = "for a type of your own, put `#[hetero::device_fn]` on the `impl` that has this method"
)]
pub trait Float: Number + From<f32> + Signed + FloatMethods<Self> + SignedMethods<Self> {
    #[doc(hidden)]
    fn from_float(value: f64) -> Self;
}

#[diagnostic::on_unimplemented(
    message = "an op needs a signed number here, not `{Self}`",
    note = "for a type of your own, put `#[hetero::device_fn]` on its `impl Neg`"
)]
pub trait Signed: Sealed {}

macro_rules! signed {
    ($($type:ty),*) => { $(impl Signed for $type {})* };
}

signed!(i8, i16, i32, i64, isize, f32, f64);

#[diagnostic::on_unimplemented(
    message = "an op has bit operators only for `bool` and integers of up to 64 bits, not for `{Self}`",
    note = "for a type of your own, put `#[hetero::device_fn]` on the `impl` of the operator"
)]
pub trait Bits: Datatype + Sealed {
    fn with_bits(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self;
}

impl Bits for bool {
    #[inline(always)]
    fn with_bits(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        combine(self.into(), other.into()) & 1 == 1
    }
}

/// Those of one operand ignore the other. A divisor must have been checked.
#[derive(Clone, Copy, Debug)]
pub enum Operation {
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
        impl Bits for $type {
            #[inline(always)]
            fn with_bits(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
                combine(self as u64, other as u64) as Self
            }
        }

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
            fn operate(self, operation: Operation, other: Self) -> Self {
                match operation {
                    Operation::Add => self.wrapping_add(other),
                    Operation::Sub => self.wrapping_sub(other),
                    Operation::Mul => self.wrapping_mul(other),
                    Operation::Div => self / other,
                    Operation::Rem => self % other,
                    Operation::Neg => self.wrapping_neg(),
                    Operation::Abs => self.abs_diff(0) as Self,
                    Operation::Shl(bits) => self.wrapping_shl(bits),
                    Operation::Shr(bits) => self.wrapping_shr(bits),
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

            #[inline(always)]
            fn to_index(self) -> usize {
                self as usize
            }
        }
    };
}

integers!(i8, u8; i16, u16; i32, u32; i64, u64; isize, usize;);

macro_rules! floats {
    ($($type:ty: $signed:ty, $unsigned:ty;)*) => {$(
        impl Float for $type {
            #[inline(always)]
            fn from_float(value: f64) -> Self {
                value as Self
            }
        }

        impl Number for $type {
            const IS_INTEGER: bool = false;
            type UnsignedTwin = $unsigned;
            type SignedTwin = $signed;

            #[inline(always)]
            fn operate(self, operation: Operation, other: Self) -> Self {
                match operation {
                    Operation::Add => self + other,
                    Operation::Sub => self - other,
                    Operation::Mul => self * other,
                    Operation::Div => self / other,
                    Operation::Rem => self % other,
                    Operation::Neg => -self,
                    Operation::Abs => self.abs(),
                    Operation::Shl(_) | Operation::Shr(_) => unreachable!("for integers"),
                }
            }

            #[inline(always)]
            fn from_index(index: usize) -> Self {
                index as Self
            }

            #[inline(always)]
            fn to_index(self) -> usize {
                self as usize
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
    eq[T: Comparable](a: T, b: T) -> bool = partial_order(&a, &b) == Some(Equal);
    ne[T: Comparable](a: T, b: T) -> bool = partial_order(&a, &b) != Some(Equal);
    lt[T: Comparable](a: T, b: T) -> bool = partial_order(&a, &b) == Some(Less);
    gt[T: Comparable](a: T, b: T) -> bool = partial_order(&a, &b) == Some(Greater);
    le[T: Comparable](a: T, b: T) -> bool = matches!(partial_order(&a, &b), Some(Less | Equal));
    ge[T: Comparable](a: T, b: T) -> bool = matches!(partial_order(&a, &b), Some(Greater | Equal));
}

/// Receivers among which is one that fails, if any does, with a divisor or a bound.
pub(crate) fn extremes<T: Number>() -> [T; 3] {
    [0, usize::MAX, 1 << (8 * size_of::<T>() - 1)].map(T::from_index)
}

macro_rules! operators {
    ($($name:ident $($assigning:ident)? [$($generics:tt)*] ($a:ident, $b:ident: $right:ty) => $result:expr;)*) => {
        /// The operators, by the names of their methods in `std::ops`.
        #[allow(non_camel_case_types)]
        pub mod signs {
            $(
                #[derive(Clone, Copy, Debug, Default)]
                pub struct $name;
                $(#[derive(Clone, Copy, Debug, Default)] pub struct $assigning;)?
            )*
        }

        $(operators!(@each $name [$name $($assigning)?] [$($generics)*] ($a, $b: $right) => $result);)*
    };
    (@each $name:ident [] $($rest:tt)*) => {};
    (@each $name:ident [$sign:ident $($others:ident)*] [$($generics:tt)*] ($a:ident, $b:ident: $right:ty) => $result:expr) => {
        // SAFETY: `scalars.cl` has a function of this name and signature.
        unsafe impl<$($generics)*> Operator<signs::$sign, $right> for T {
            type Result = T;

            #[inline(always)]
            fn evaluate(self, $b: $right) -> Result<T, Fault> {
                let $a = self;
                Ok($result)
            }

            fn describe(right: Option<$right>, source: &mut Source) -> Callee {
                source.may_fault |= operators!(@may_fail $name right);
                Callee::OfScalar(stringify!($name), T::LAYOUT)
            }
        }

        operators!(@each $name [$($others)*] [$($generics)*] ($a, $b: $right) => $result);
    };
    (@may_fail rem $divisor:ident) => { operators!(@may_fail div $divisor) };
    (@may_fail div $divisor:ident) => {
        T::IS_INTEGER && $divisor.is_none_or(|by| extremes::<T>().iter().any(|it| it.check_divisor(by).is_err()))
    };
    (@may_fail $name:ident $right:ident) => {{ let _ = $right; false }};
}

operators! {
    add add_assign [T: Number] (a, b: T) => a.operate(Operation::Add, b);
    sub sub_assign [T: Number] (a, b: T) => a.operate(Operation::Sub, b);
    mul mul_assign [T: Number] (a, b: T) => a.operate(Operation::Mul, b);
    div div_assign [T: Number] (a, b: T) => a.check_divisor(b).map(|()| a.operate(Operation::Div, b))?;
    rem rem_assign [T: Number] (a, b: T) => a.check_divisor(b).map(|()| a.operate(Operation::Rem, b))?;
    neg [T: Number + Signed] (a, _none: ()) => a.operate(Operation::Neg, a);

    shl shl_assign [T: Integer, U: Integer] (a, bits: U) => a.operate(Operation::Shl(bits.widen() as u32), a);
    shr shr_assign [T: Integer, U: Integer] (a, bits: U) => a.operate(Operation::Shr(bits.widen() as u32), a);

    not [T: Bits] (a, _none: ()) => a.with_bits(a, |a, _| !a);
    bitand bitand_assign [T: Bits] (a, b: T) => a.with_bits(b, |a, b| a & b);
    bitor bitor_assign [T: Bits] (a, b: T) => a.with_bits(b, |a, b| a | b);
    bitxor bitxor_assign [T: Bits] (a, b: T) => a.with_bits(b, |a, b| a ^ b);
}
