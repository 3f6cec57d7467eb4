//! The named ops. Each works on scalars, and element by element on arrays and tuples.

use super::fault::Fault;
use super::source::{Hole, Source};
use super::{Function, Reduction};
use crate::Datatype;
use crate::datatype::Sealed;

macro_rules! builtins {
    ($($(#[$doc:meta])* $op:ident = $c:literal { $($($type:ty),+ => |$a:ident, $b:ident| $body:expr;)+ })*) => {
        /// Which named op a [`Reduction`] is, for back ends that have their own.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Builtin {
            $($(#[$doc])* $op),*
        }

        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, Default)]
            pub struct $op;

            impl Sealed for $op {}

            impl<T: Datatype> Function<(T, T)> for $op
            where
                Self: Reduction<T>,
            {
                type Output = T;
                const NAMED: Option<Builtin> = Some(Builtin::$op);

                #[inline(always)]
                fn evaluate(&self, (left, right): (T, T)) -> Result<T, Fault> {
                    Ok(self.combine(left, right))
                }

                fn describe(&self, source: &mut Source) -> Hole {
                    const TEXT: &str = "_0 NAME(CONTEXT, _0 a, _0 b) { _1 return a; }";
                    source.function(TEXT, &[Hole::Type(T::LAYOUT), Hole::Combine(T::LAYOUT, $c)])
                }
            }

            $($(impl Reduction<$type> for $op {
                const BUILTIN: Option<Builtin> = Some(Builtin::$op);

                #[inline]
                fn combine(&self, $a: $type, $b: $type) -> $type {
                    $body
                }
            })+)+

            impl<T: Copy, const N: usize> Reduction<[T; N]> for $op
            where
                Self: Reduction<T>,
            {
                const BUILTIN: Option<Builtin> = Some(Builtin::$op);

                #[inline]
                fn combine(&self, left: [T; N], right: [T; N]) -> [T; N] {
                    std::array::from_fn(|index| self.combine(left[index], right[index]))
                }
            }

            for_each_tuple!(combine_fields $op:);
        )*
    };
}

macro_rules! combine_fields {
    ($op:ident: $($index:tt $type:ident)*) => {
        impl<$($type),*> Reduction<($($type,)*)> for $op
        where
            $(Self: Reduction<$type>),*
        {
            const BUILTIN: Option<Builtin> = Some(Builtin::$op);

            #[inline]
            fn combine(&self, left: ($($type,)*), right: ($($type,)*)) -> ($($type,)*) {
                ($(self.combine(left.$index, right.$index),)*)
            }
        }
    };
}

/// IEEE 754's `minimum`, without a branch. The two choices differ only for a NaN or for zeros of
/// two signs, and the union of their bits is then a NaN or -0, whichever operand came first.
macro_rules! minimum {
    ($type:ident, $a:expr, $b:expr) => {{
        let choice = |a: $type, b: $type| if a < b { a } else { b }.to_bits();
        $type::from_bits(choice($a, $b) | choice($b, $a))
    }};
}

macro_rules! with_integers {
    ($($integer:ty),*) => {
        builtins! {
            /// Addition. Integers wrap.
            Sum = "add" {
                $($integer),* => |a, b| a.wrapping_add(b);
                f32, f64 => |a, b| a + b;
            }
            /// Multiplication. Integers wrap.
            Product = "mul" {
                $($integer),* => |a, b| a.wrapping_mul(b);
                f32, f64 => |a, b| a * b;
            }
            /// The lesser value. Unlike [`f64::min`], it passes a NaN on, and puts -0 below 0.
            Min = "minimum" {
                $($integer),* => |a, b| a.min(b);
                f32 => |a, b| minimum!(f32, a, b);
                f64 => |a, b| minimum!(f64, a, b);
            }
            /// The greater value. Unlike [`f64::max`], it passes a NaN on, and puts 0 above -0.
            Max = "maximum" {
                $($integer),* => |a, b| a.max(b);
                f32 => |a, b| -minimum!(f32, -a, -b);
                f64 => |a, b| -minimum!(f64, -a, -b);
            }
            /// `&` on integers, and "all" on `bool`s.
            BitAnd = "bitand" { $($integer),*, bool => |a, b| a & b; }
            /// `|` on integers, and "any" on `bool`s.
            BitOr = "bitor" { $($integer),*, bool => |a, b| a | b; }
            /// `^` on integers and `bool`s.
            BitXor = "bitxor" { $($integer),*, bool => |a, b| a ^ b; }
        }
    };
}

with_integers!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

#[cfg(feature = "num-complex")]
impl<T> Reduction<num_complex::Complex<T>> for Sum
where
    Self: Reduction<T>,
{
    const BUILTIN: Option<Builtin> = Some(Builtin::Sum);

    fn combine(
        &self,
        left: num_complex::Complex<T>,
        right: num_complex::Complex<T>,
    ) -> num_complex::Complex<T> {
        num_complex::Complex::new(self.combine(left.re, right.re), self.combine(left.im, right.im))
    }
}
