//! How values travel between ranks.
//!
//! On the packed wire, a message is a *letter*. Its label names its tag and type, and is followed
//! by its data if that is short. Long data comes in pieces of its own. Labels land in one inbox for
//! each communicator, and hetero matches them with receives.
//!
//! | A receive of | Is given to MPI as | And cannot overrun, because |
//! |---|---|---|
//! | A label, or a step of a collective's exchange | `Irecv` into a short area | The area is fenced |
//! | A piece, or a blocking call's typed message | `Improbe`, then `Imrecv` as bytes | Its size is known |
//! | A request's typed message | `Irecv` as bytes | Its buffer is fenced |
//!
//! The last cannot wait for a probe, since its sender may be C code that needs it to be posted.

pub mod backlog;
pub mod channel;
mod decode;
pub mod derived;
pub mod direct;
pub mod dispatch;
pub mod inbox;
pub mod label;
pub mod letter;
pub mod mailbox;
pub mod receipt;
pub mod staging;
pub mod stream;

/// How values travel between ranks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wire {
    /// As bytes, packed by generated code, which is several times faster than MPI's own packing.
    /// Types and calls are compared on arrival. This is the default.
    Packed,
    /// By the type's MPI datatype, for communicators shared with C, Fortran or the `mpi` crate.
    /// This is the default for adopted communicators, and `HETERO_WIRE=typed` selects it for the
    /// world.
    Typed,
}

/// The most bytes of data that travel with a label. With it, they are less than any library sends
/// without waiting for the receiver.
pub const SHORT: usize = 4000;

/// The bytes of an element on the wire.
#[inline(always)]
pub const fn packed_size<T: crate::Datatype>() -> usize {
    const {
        let has_data = T::LAYOUT.packed_size > 0;
        assert!(has_data, "elements with no data cannot be counted on arrival: send a number");
    }
    T::LAYOUT.packed_size
}

/// Whether any bytes from the wire are `T`s as they stand.
#[inline(always)]
pub const fn lands_in_place<T: crate::Datatype>() -> bool {
    T::LAYOUT.dense && T::LAYOUT.any_bits
}
