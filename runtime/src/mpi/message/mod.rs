//! Messages between two ranks.

pub mod address;
pub mod blocking;
pub mod payload;
pub mod persistent;
mod reading;
pub mod request;
pub mod several;
pub mod transfer;
