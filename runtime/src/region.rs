//! Boxes in row-major arrays.

use std::array;
use std::ops::Range;

/// A box in a row-major array of `N` dimensions, from one to three. The last index changes fastest.
///
/// ```
/// use hetero::Region;
///
/// let inner = Region::new([4, 6]).interior(1);
/// assert_eq!(inner, Region::new([4, 6]).slice([1..3, 1..5]));
/// assert_eq!((inner.len(), inner.offset([1, 1])), (8, 7));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Region<const N: usize> {
    array: [usize; N],
    start: [usize; N],
    shape: [usize; N],
}

impl<const N: usize> Region<N> {
    /// All of an array of this shape.
    ///
    /// # Panics
    ///
    /// If it would have more than `isize::MAX` elements.
    #[track_caller]
    pub fn new(shape: [usize; N]) -> Self {
        const { assert!(matches!(N, 1..=3), "a region has one to three dimensions") };
        let len = shape.iter().try_fold(1_usize, |len, &it| len.checked_mul(it.max(1)));
        assert!(
            len.is_some_and(|it| isize::try_from(it).is_ok()),
            "an array of {shape:?} is too large"
        );
        Self { array: shape, start: [0; N], shape }
    }

    /// A part of it, counted from its own start.
    ///
    /// # Panics
    ///
    /// If a range is out of bounds.
    #[track_caller]
    pub fn slice(self, ranges: [Range<usize>; N]) -> Self {
        let fits =
            ranges.iter().zip(self.shape).all(|(it, len)| it.start <= it.end && it.end <= len);
        assert!(fits, "{ranges:?} is out of range for the shape {:?}", self.shape);
        let start = array::from_fn(|axis| self.start[axis] + ranges[axis].start);
        Self { start, shape: ranges.map(|it| it.len()), ..self }
    }

    /// What is left without `width` layers on each side, which may be nothing.
    pub fn interior(self, width: usize) -> Self {
        self.slice(
            self.shape.map(|len| width.min(len)..len.saturating_sub(width).max(width.min(len))),
        )
    }

    /// The coordinates of its first element in the array.
    pub fn start(self) -> [usize; N] {
        self.start
    }

    /// Its length along each axis.
    pub fn shape(self) -> [usize; N] {
        self.shape
    }

    /// The whole array that it lies in.
    pub fn array(self) -> Self {
        Self::new(self.array)
    }

    /// The number of its elements.
    pub fn len(self) -> usize {
        self.shape.iter().product()
    }

    /// Whether it has no elements.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The index of the array's element at these coordinates.
    pub fn offset(self, coordinates: [usize; N]) -> usize {
        self.array.into_iter().zip(coordinates).fold(0, |offset, (len, at)| offset * len + at)
    }
}
