//! Speed targets.

use std::fmt;

/// A bound that a measured figure should keep.
#[derive(Clone, Copy, Debug)]
pub enum Target {
    /// The figure should be this or more.
    AtLeast(f64),
    /// The figure should be this or less.
    AtMost(f64),
}

impl Target {
    /// The figure, and whether it has `met` or `MISSED` the target.
    pub fn judge(self, figure: f64) -> String {
        let is_met = match self {
            Self::AtLeast(bound) => figure >= bound,
            Self::AtMost(bound) => figure <= bound,
        };
        format!("{figure:.2} {:6}", if is_met { "met" } else { "MISSED" })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AtLeast(bound) => write!(f, "at least {bound}"),
            Self::AtMost(bound) => write!(f, "at most {bound}"),
        }
    }
}
