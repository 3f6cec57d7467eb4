//! Arrays that are shared out among ranks, and the exchange of their edges.

pub mod block;
pub mod cartesian;
pub mod halo;
pub mod selection;
