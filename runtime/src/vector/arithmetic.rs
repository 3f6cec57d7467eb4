//! The operators of the vector types, which work lane by lane.

use crate::Datatype;
use crate::ops::calls::{Operator, describe_operator};
use crate::ops::fault::Fault;
use crate::ops::source::{Callee, Hole, Source};
use crate::ops::tables::Indexed;
use crate::ops::typing::Slot;
use crate::ops::{Builtin, Max, Min, Number, Product, Reduction, Sum};

/// A vector of numbers.
pub trait Lanes: Indexed<Element: Number> + Datatype {
    fn from_fn(lane: impl FnMut(usize) -> Self::Element) -> Self;
}

/// What can stand beside a vector `V`: another, one of its numbers, or nothing.
pub trait Operand<V>: Datatype {
    type Lane: Datatype;

    fn lane(&self, index: usize) -> Self::Lane;
}

impl<V> Operand<V> for () {
    type Lane = ();

    fn lane(&self, _: usize) {}
}

#[inline(always)]
pub fn evaluate<Sign, V: Lanes, L: Operand<V>, R: Operand<V>>(left: L, right: R) -> Result<V, Fault>
where
    L::Lane: Operator<Sign, R::Lane, Result = V::Element>,
{
    let mut fault = None;
    let result = V::from_fn(|at| {
        left.lane(at).evaluate(right.lane(at)).unwrap_or_else(|it| {
            fault.get_or_insert(it);
            V::Element::from_index(0)
        })
    });
    fault.map_or(Ok(result), Err)
}

pub fn describe<Sign: Default, V: Lanes, L: Operand<V>, R: Operand<V>>(
    right: Option<R>,
    source: &mut Source,
) -> Callee
where
    L::Lane: Operator<Sign, R::Lane>,
{
    const TEXT: &str = "_0 NAME(CONTEXT, _1 a, _2 b) {
        _0 result = ZERO(_0);
        for (uint i = 0; i < _3; i++) result.field_0.at[i] = _4(a _5, b _6);
        return result;
    }";
    let lane = |is_vector| if is_vector { Hole::Text(".field_0.at[i]") } else { Hole::Empty };
    let is_vector = [L::LAYOUT, R::LAYOUT].map(|it| it == V::LAYOUT);
    let (known, sign) = (right.filter(|_| !is_vector[1]).map(|it| it.lane(0)), Sign::default());
    let operator = describe_operator(sign, Slot::<L::Lane>::new(), Slot::new(), known, source);
    let [vector, left, right] = [V::LAYOUT, L::LAYOUT, R::LAYOUT].map(Hole::Type);
    let holes = [
        vector,
        left,
        right,
        Hole::Number(V::LEN),
        operator,
        lane(is_vector[0]),
        lane(is_vector[1]),
    ];
    Callee::of(source.function(TEXT, &holes))
}

macro_rules! reductions {
    ($($op:ident),*) => {$(
        impl<V: Lanes> Reduction<V> for $op
        where
            Self: Reduction<V::Element>,
        {
            const BUILTIN: Option<Builtin> = Some(Builtin::$op);

            #[inline]
            fn combine(&self, left: V, right: V) -> V {
                V::from_fn(|at| self.combine(left.elements()[at], right.elements()[at]))
            }
        }
    )*};
}

reductions!(Sum, Product, Min, Max);

macro_rules! arithmetic {
    ($vector:ident: Half) => {};
    ($vector:ident: $scalar:ident) => {
        const _: () = {
            use std::ops::*;

            use arithmetic::{Lanes, Operand};

            use crate::ops::calls::Operator;
            use crate::ops::fault::Fault;
            use crate::ops::source::{Callee, Source};

            impl Lanes for $vector {
                #[inline(always)]
                fn from_fn(lane: impl FnMut(usize) -> $scalar) -> Self {
                    Self(std::array::from_fn(lane))
                }
            }

            arithmetic!(@operand $vector, $vector: $scalar, |it, index| it.0[index]);
            arithmetic!(@operand $vector, $scalar: $scalar, |it, _index| *it);
            arithmetic!(@in_ops $vector: $scalar, ($vector, $vector) ($vector, $scalar) ($vector, ()) ($scalar, $vector));
            arithmetic!(
                @plain $vector: $scalar,
                Add add AddAssign add_assign, Sub sub SubAssign sub_assign,
                Mul mul MulAssign mul_assign, Div div DivAssign div_assign
            );

            impl Neg for $vector
            where
                for<'a> $scalar: Neg<Output = $scalar>,
            {
                type Output = Self;

                #[inline]
                fn neg(self) -> Self {
                    Self(self.0.map(Neg::neg))
                }
            }

            impl std::iter::Sum for $vector {
                #[inline]
                fn sum<I: Iterator<Item = Self>>(vectors: I) -> Self {
                    vectors.fold(Self::default(), Add::add)
                }
            }
        };
    };
    (@operand $vector:ident, $type:ident: $scalar:ident, |$it:ident, $index:ident| $lane:expr) => {
        impl Operand<$vector> for $type {
            type Lane = $scalar;

            #[inline(always)]
            fn lane(&self, $index: usize) -> $scalar {
                let $it = self;
                $lane
            }
        }
    };
    (@in_ops $vector:ident: $scalar:ident, $(($left:ty, $right:ty))*) => {$(
        // SAFETY: the text takes these types, and gives a vector.
        unsafe impl<Sign: Default> Operator<Sign, $right> for $left
        where
            $scalar: Operator<Sign, <$right as Operand<$vector>>::Lane, Result = $scalar>,
        {
            type Result = $vector;

            #[inline(always)]
            fn evaluate(self, right: $right) -> Result<$vector, Fault> {
                arithmetic::evaluate::<Sign, $vector, $left, $right>(self, right)
            }

            fn describe(right: Option<$right>, source: &mut Source) -> Callee {
                arithmetic::describe::<Sign, $vector, $left, $right>(right, source)
            }
        }
    )*};
    (@plain $vector:ident: $scalar:ident, $($trait:ident $method:ident $assign:ident $assigning:ident),*) => {$(
        impl<R: Operand<Self, Lane = $scalar>> $trait<R> for $vector {
            type Output = Self;

            #[inline]
            fn $method(self, right: R) -> Self {
                Self::from_fn(|at| self.0[at].$method(right.lane(at)))
            }
        }

        impl $trait<$vector> for $scalar {
            type Output = $vector;

            #[inline]
            fn $method(self, right: $vector) -> $vector {
                $vector(right.0.map(|lane| self.$method(lane)))
            }
        }

        impl<R: Operand<Self, Lane = $scalar>> $assign<R> for $vector {
            #[inline]
            fn $assigning(&mut self, right: R) {
                *self = self.$method(right);
            }
        }
    )*};
}
