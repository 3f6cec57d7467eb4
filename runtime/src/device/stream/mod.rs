//! Several queues on one device's memory, and the time that their commands take.

mod order;
pub(super) mod timing;
mod traced;

pub(super) use order::Order;
pub(crate) use order::{Resource, Use};
pub(super) use traced::Log;
