//! Messages between two ranks.

pub mod address;
mod blocking;
pub mod persistent;
mod reading;
pub mod request;
mod transfer;
