//! Comparing values scalar by scalar, as a device does.

use std::cmp::Ordering;
use std::ptr;

use crate::Datatype;
use crate::datatype::{Scalar, Shape, Visitor};

/// A type that ops and algorithms may compare field by field, as `#[derive(PartialOrd)]` does.
///
/// Numbers of up to 64 bits, `bool`, `char`, field-less enums, and arrays and tuples of up to 12 of
/// these have it. A device cannot run a type's own `PartialEq` or `Ord`, so a struct must ask for it:
///
/// ```
/// #[hetero::datatype]
/// struct Cell {
///     row: u32,
///     column: u32,
/// }
///
/// impl hetero::ops::Comparable for Cell {}
/// ```
#[diagnostic::on_unimplemented(
    message = "ops and algorithms cannot compare a `{Self}`",
    note = "to compare a struct's fields in order, write `impl hetero::ops::Comparable for {Self} {{}}`",
    note = "a tuple may have up to 12 fields",
    note = "otherwise compare single fields, or use the algorithm's `_by` form"
)]
pub trait Comparable: Datatype {}

macro_rules! comparable {
    (plain $($type:ty),*) => { $(impl Comparable for $type {})* };
    ($($index:tt $type:ident)*) => { impl<$($type: Comparable),*> Comparable for ($($type,)*) {} };
}

comparable!(plain(), bool, char, f32, f64, i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);
for_each_tuple!(comparable);

impl<T: Comparable, const N: usize> Comparable for [T; N] {}

/// The order of `<`, in which NaN has no place.
#[inline(always)]
pub(crate) fn partial_order<T: Comparable>(left: &T, right: &T) -> Option<Ordering> {
    compare::<T, false>(left, right)
}

/// The order of sorting, in which floats go by `total_cmp`.
#[inline(always)]
pub(crate) fn total_order<T: Comparable>(left: &T, right: &T) -> Ordering {
    compare::<T, true>(left, right).unwrap_or(Ordering::Equal)
}

#[inline(always)]
fn compare<T: Datatype, const TOTAL: bool>(left: &T, right: &T) -> Option<Ordering> {
    let starts = [left, right].map(|value| ptr::from_ref(value).cast());
    let mut comparison = Comparison::<TOTAL> { starts, order: Some(Ordering::Equal) };
    comparison.field::<T>(0);
    comparison.order
}

struct Comparison<const TOTAL: bool> {
    /// The two values whose fields are being visited.
    starts: [*const u8; 2],
    order: Option<Ordering>,
}

impl<const TOTAL: bool> Visitor for Comparison<TOTAL> {
    #[inline(always)]
    fn field<T: Datatype>(&mut self, offset: usize) {
        if self.order != Some(Ordering::Equal) {
            return;
        }
        let starts = [self.starts[0].wrapping_add(offset), self.starts[1].wrapping_add(offset)];
        let (Shape::Scalar(scalar) | Shape::Enum { tag: scalar, .. }) = T::LAYOUT.shape else {
            let mut inner = Self { starts, order: self.order };
            T::visit_fields(&mut inner);
            self.order = inner.order;
            return;
        };
        macro_rules! by {
            ($type:ty, $method:ident) => {{
                // SAFETY: the layout says that both values hold this scalar there.
                let [left, right] = starts.map(|at| unsafe { at.cast::<$type>().read_unaligned() });
                left.$method(&right).into()
            }};
        }
        self.order = match scalar {
            Scalar::F32 if TOTAL => by!(f32, total_cmp),
            Scalar::F64 if TOTAL => by!(f64, total_cmp),
            Scalar::F32 => by!(f32, partial_cmp),
            Scalar::F64 => by!(f64, partial_cmp),
            Scalar::I8 => by!(i8, cmp),
            Scalar::I16 => by!(i16, cmp),
            Scalar::I32 => by!(i32, cmp),
            Scalar::I64 => by!(i64, cmp),
            Scalar::I128 => by!(i128, cmp),
            Scalar::U8 | Scalar::Bool => by!(u8, cmp),
            Scalar::U16 => by!(u16, cmp),
            Scalar::U32 | Scalar::Char => by!(u32, cmp),
            Scalar::U64 => by!(u64, cmp),
            Scalar::U128 => by!(u128, cmp),
        };
    }
}
