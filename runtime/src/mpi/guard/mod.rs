//! What keeps a wrong, late or absent peer from corrupting memory, losing data or hanging the job.

pub mod ending;
pub mod fence;
pub mod parking;
pub mod presence;
