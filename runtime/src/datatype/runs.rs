//! A type as rows of scalars, which is how MPI describes one.

use super::{Layout, Scalar, Shape};

/// `count` items in a row, `offset` bytes into a type.
pub(crate) struct Run {
    pub offset: usize,
    pub count: usize,
    pub item: Item,
}

pub(crate) enum Item {
    Scalar(Scalar),
    /// The element of an array, which is described once however long the array is.
    Nested(&'static Layout),
}

/// A type's scalars, flattened and merged, which is the form that the libraries move fastest.
pub(crate) fn runs(layout: &Layout) -> Vec<Run> {
    let mut runs = Vec::new();
    flatten(layout, 0, &mut runs);
    runs
}

fn flatten(layout: &Layout, offset: usize, into: &mut Vec<Run>) {
    let (count, item) = match layout.shape {
        _ if layout.packed_size == 0 => return,
        Shape::Struct(fields) => {
            return fields.iter().for_each(|it| flatten(it.layout, offset + it.offset, into));
        }
        Shape::Scalar(scalar) | Shape::Enum { tag: scalar, .. } => match scalar {
            Scalar::I128 | Scalar::U128 => (2, Item::Scalar(Scalar::U64)),
            _ => (1, Item::Scalar(scalar)),
        },
        Shape::Array { element, len } => match runs(element)[..] {
            [Run { count, item: Item::Scalar(scalar), .. }] if element.dense => {
                (count * len, Item::Scalar(scalar))
            }
            _ => (len, Item::Nested(element)),
        },
    };
    if let (Some(last), Item::Scalar(scalar)) = (into.last_mut(), &item)
        && matches!(last.item, Item::Scalar(previous) if previous == *scalar)
        && last.offset + last.count * scalar.size() == offset
    {
        last.count += count;
    } else {
        into.push(Run { offset, count, item });
    }
}
