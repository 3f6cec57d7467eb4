//! Messages, requests and collectives on a [`Comm`].

mod call;
mod check;
mod collective;
mod comm;
mod guard;
pub mod interop;
mod message;
mod run;
mod session;
mod sys;
mod wire;

pub use crate::datatype::c::header::c_header;
pub use comm::{Comm, OwnedComm};
pub use message::address::{Any, Peer, Status, Tag};
pub use message::persistent::{AllStarted, Persistent, Started, start_all};
pub use message::request::{Request, wait_all, wait_any};
pub use run::{Outcome, run};
pub use wire::Wire;
