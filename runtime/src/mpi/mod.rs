//! Messages, requests and collectives on a [`Comm`].

mod call;
mod check;
mod collective;
mod comm;
mod file;
pub(crate) mod grid;
mod guard;
pub mod interop;
mod message;
#[cfg(feature = "serde")]
mod object;
mod run;
mod session;
mod sys;
mod traced;
mod wire;

pub use crate::datatype::c::header::c_header;
pub use collective::pending::Pending;
pub use collective::repeated::PersistentCollective;
pub use comm::{Comm, OwnedComm};
pub use grid::block::Block;
pub use grid::cartesian::Cartesian;
pub use grid::halo::{Halo, HaloRound};
pub use grid::selection::{Cells, CellsMut};
pub use message::address::{Any, Peer, Status, Tag};
pub use message::payload::Payload;
pub use message::persistent::{Persistent, Started};
pub use message::request::Request;
pub use message::several::{AllStarted, start_all, wait_all, wait_any};
pub use run::{Outcome, run};
pub use wire::Wire;
