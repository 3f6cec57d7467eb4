//! Messages, requests and collectives on a [`Comm`].

mod address;
mod agreement;
mod all_to_all;
mod broadcast;
mod comm;
mod derived;
mod format;
mod gather;
mod history;
pub mod interop;
mod label;
mod landing;
mod persistent;
mod point_to_point;
mod receive;
mod reduce;
mod request;
mod run;
mod session;
mod shares;
mod staging;
mod sys;
mod transfer;
mod uninit;
mod watch;

pub use crate::datatype::c::header::c_header;
pub use address::{Any, Peer, Status, Tag};
pub use comm::{Comm, OwnedComm};
pub use format::Wire;
pub use persistent::{AllStarted, Persistent, Started, start_all};
pub use request::{Request, wait_all, wait_any};
pub use run::{Outcome, run};
