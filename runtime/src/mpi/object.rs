//! Messages and collectives of any value that serde can serialise.
//!
//! An object travels as CBOR, after the words of its type's name.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::collective::{broadcast, gather};
use super::message::address::{Source, To};
use super::message::blocking::receive_vec;
use super::sys::collective::Pattern;
use super::{Comm, Peer, Status, Tag};
use crate::datatype::short_name;
use crate::error::{Result, ensure, error};

/// A byte of one, which no receive of plain bytes takes for its own.
#[crate::datatype]
struct Object(u8);

impl Comm {
    /// Sends a value of any type, for [`recv_object`](Self::recv_object).
    #[track_caller]
    pub fn send_object<T: Serialize + ?Sized>(
        &self,
        value: &T,
        to: impl Into<Peer>,
        tag: u32,
    ) -> Result<()> {
        let call = self.call("send_object");
        call.send(&call.run(|| encode(value))?, To(to.into(), tag))
    }

    /// Waits for an object. One of another type, or a damaged one, is an error.
    #[track_caller]
    pub fn recv_object<T: DeserializeOwned>(
        &self,
        from: impl Into<Peer>,
        tag: impl Into<Tag>,
    ) -> Result<T> {
        Ok(self.receive_object("recv_object", Source(from.into(), tag.into()))?.0)
    }

    /// Like [`recv_object`](Self::recv_object), and says who sent it, and with which tag.
    #[track_caller]
    pub fn recv_object_with_status<T: DeserializeOwned>(
        &self,
        from: impl Into<Peer>,
        tag: impl Into<Tag>,
    ) -> Result<(T, Status)> {
        self.receive_object("recv_object_with_status", Source(from.into(), tag.into()))
    }

    #[track_caller]
    fn receive_object<T: DeserializeOwned>(
        &self,
        name: &'static str,
        from: Source,
    ) -> Result<(T, Status)> {
        self.call(name).wait(from, || {
            let (bytes, status) = receive_vec(self, from.on(self)?)?;
            let source =
                status.source.ok_or_else(|| error!(Length, "expected an object in {from}"))?;
            Ok((decode(bytes, source..source + 1)?.remove(0), Status { len: 1, ..status }))
        })
    }

    /// Gives every rank the `value` of `root`. The others' is ignored.
    #[track_caller]
    pub fn broadcast_object<T: Serialize + DeserializeOwned>(
        &self,
        value: &T,
        root: usize,
    ) -> Result<T> {
        self.call("broadcast_object").collective::<Object, _>(Some(root), |call| {
            let bytes = if self.rank() == root { encode(value)? } else { Vec::new() };
            Ok(decode(broadcast(call, &bytes, root)?, root..root + 1)?.remove(0))
        })
    }

    /// Gives `root` the `value` of each rank. The others get `None`.
    #[track_caller]
    pub fn gather_object<T: Serialize + DeserializeOwned>(
        &self,
        value: &T,
        root: usize,
    ) -> Result<Option<Vec<T>>> {
        self.call("gather_object").collective::<Object, _>(Some(root), |call| {
            let bytes = gather(call, Pattern::Gather { root }, &encode(value)?)?;
            (self.rank() == root).then(|| decode(bytes, 0..self.size())).transpose()
        })
    }

    /// Gives every rank the `value` of each rank.
    #[track_caller]
    pub fn all_gather_object<T: Serialize + DeserializeOwned>(&self, value: &T) -> Result<Vec<T>> {
        self.call("all_gather_object").collective::<Object, _>(None, |call| {
            decode(gather(call, Pattern::AllGather, &encode(value)?)?, 0..self.size())
        })
    }
}

fn name_of<T: ?Sized>() -> String {
    short_name(std::any::type_name::<T>())
}

/// The words of a type's name that a borrowed value has in common with an owned one.
fn words(name: &str) -> impl Iterator<Item = &str> {
    let all = name.split(|it: char| !it.is_alphanumeric() && !matches!(it, '_' | '\''));
    let kept = all.filter(|it| {
        !["", "mut", "Vec", "Box", "Cow", "Rc", "Arc"].contains(it) && !it.starts_with('\'')
    });
    kept.map(|it| if it == "str" { "String" } else { it })
}

fn encode<T: Serialize + ?Sized>(value: &T) -> Result<Vec<Object>> {
    let (name, mut bytes) = (name_of::<T>(), Vec::new());
    let written = ciborium::into_writer(&name, &mut bytes)
        .and_then(|()| ciborium::into_writer(value, &mut bytes));
    written.map_err(|cause| error!(InvalidInput, "a `{name}` could not be serialised: {cause}"))?;
    Ok(bytes.into_iter().map(Object).collect())
}

/// One object of each of the `ranks`. The decoder trusts no length that it reads, and limits nesting.
fn decode<T: DeserializeOwned>(
    bytes: Vec<Object>,
    ranks: std::ops::Range<usize>,
) -> Result<Vec<T>> {
    let (bytes, ours) = (Vec::from_iter(bytes.into_iter().map(|it| it.0)), name_of::<T>());
    let mut rest = &bytes[..];
    let values = ranks.map(|rank| {
        let damaged = |cause| {
            error!(InvalidData, "the object from rank {rank} is not a valid `{ours}`: {cause}")
        };
        let theirs: String = ciborium::from_reader(&mut rest).map_err(damaged)?;
        ensure!(
            words(&theirs).eq(words(&ours)),
            Mismatch,
            "rank {rank} sent `{theirs:.200}`, but this rank receives `{ours}`"
        );
        ciborium::from_reader(&mut rest).map_err(damaged)
    });
    let values = values.collect::<Result<_>>()?;
    ensure!(rest.is_empty(), InvalidData, "{} bytes follow a `{ours}`", rest.len());
    Ok(values)
}
