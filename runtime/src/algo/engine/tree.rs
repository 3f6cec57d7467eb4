//! Combining floats as in a tree. In one running total, each step would round at the size of the
//! whole, and an `f32` would stop counting at 2^24.

use crate::datatype::{Layout, Scalar, Shape};
use crate::ops::Function;
use crate::ops::fault::Fault;

/// How many floats are combined one after another, into a leaf.
pub const LEAF: usize = 64;

/// Whether it matters how values of this type are grouped.
pub const fn has_floats(layout: &Layout) -> bool {
    match layout.shape {
        Shape::Scalar(scalar) => matches!(scalar, Scalar::F32 | Scalar::F64),
        Shape::Enum { .. } => false,
        Shape::Array { element, .. } => has_floats(element),
        Shape::Struct(mut fields) => loop {
            match fields {
                [field, rest @ ..] if !has_floats(field.layout) => fields = rest,
                rest => break !rest.is_empty(),
            }
        },
    }
}

/// The total of the leaves so far. `cpu/scan.cl` has its twin.
pub struct Tree<T, F> {
    combine: F,
    leaves: usize,
    /// For each bit of `leaves`, highest first, the total of a full subtree and of all up to its end.
    subtrees: Vec<(T, T)>,
}

impl<T: Copy, F: Function<(T, T), Output = T>> Tree<T, F> {
    pub fn new(combine: F) -> Self {
        Self { combine, leaves: 0, subtrees: Vec::new() }
    }

    /// Returns the new total.
    pub fn push(&mut self, mut value: T) -> Result<T, Fault> {
        let kept = self.subtrees.len() - self.leaves.trailing_ones() as usize;
        for (left, _) in self.subtrees.drain(kept..).rev() {
            value = self.combine.evaluate((left, value))?;
        }
        let total = self.total().map_or(Ok(value), |left| self.combine.evaluate((left, value)))?;
        self.subtrees.push((value, total));
        self.leaves += 1;
        Ok(total)
    }

    pub fn total(&self) -> Option<T> {
        self.subtrees.last().map(|&(_, total)| total)
    }
}
