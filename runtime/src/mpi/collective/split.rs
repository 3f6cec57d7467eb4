//! Collectives that move no data: the barrier, and those that make communicators.

use crate::error::{Result, ensure};
use crate::mpi::call::Call;
use crate::mpi::sys::{RawComm, collective, communicator};
use crate::mpi::{Comm, OwnedComm, Wire};

impl Comm {
    /// Waits until every rank has made this call (`MPI_Barrier`).
    #[track_caller]
    pub fn barrier(&self) -> Result<()> {
        self.call("barrier").open_if::<(), _>(self.wire() == Wire::Typed, None, |call| {
            call.open().map_or_else(|| call.agree(0).map(drop), collective::barrier)
        })
    }

    /// The same ranks, with messages that never meet this communicator's (`MPI_Comm_dup`).
    #[track_caller]
    pub fn duplicate(&self) -> Result<OwnedComm<'_>> {
        derive(self.call("duplicate"), communicator::duplicate)
    }

    /// The ranks that pass the same `group`, in their present order (`MPI_Comm_split`).
    #[track_caller]
    pub fn split(&self, group: usize) -> Result<OwnedComm<'_>> {
        split(self.call("split"), group, 0)
    }

    /// Like [`split`](Self::split), and numbers the ranks of each group by rising `order`.
    #[track_caller]
    pub fn split_ordered(&self, group: usize, order: i32) -> Result<OwnedComm<'_>> {
        split(self.call("split_ordered"), group, order)
    }

    /// The ranks on this host (`MPI_Comm_split_type`).
    #[track_caller]
    pub fn split_by_host(&self) -> Result<OwnedComm<'_>> {
        derive(self.call("split_by_host"), communicator::split_by_host)
    }
}

impl<'root> OwnedComm<'root> {
    /// [`Comm::duplicate`], whose result may outlive this communicator.
    #[track_caller]
    pub fn duplicate(&self) -> Result<OwnedComm<'root>> {
        derive(self.call("duplicate"), communicator::duplicate)
    }

    /// [`Comm::split`], whose result may outlive this communicator.
    #[track_caller]
    pub fn split(&self, group: usize) -> Result<OwnedComm<'root>> {
        split(self.call("split"), group, 0)
    }

    /// [`Comm::split_ordered`], whose result may outlive this communicator.
    #[track_caller]
    pub fn split_ordered(&self, group: usize, order: i32) -> Result<OwnedComm<'root>> {
        split(self.call("split_ordered"), group, order)
    }

    /// [`Comm::split_by_host`], whose result may outlive this communicator.
    #[track_caller]
    pub fn split_by_host(&self) -> Result<OwnedComm<'root>> {
        derive(self.call("split_by_host"), communicator::split_by_host)
    }
}

fn split<'a>(call: Call, group: usize, order: i32) -> Result<OwnedComm<'a>> {
    derive(call, |raw| {
        // The other ranks are waiting, so one with a bad group still takes part.
        let (new, max) =
            (communicator::split(raw, group.try_into().ok(), order)?, i32::MAX as usize);
        ensure!(group <= max, InvalidInput, "group {group} is above MPI's limit of {max}");
        Ok(new)
    })
}

/// MPI must run for all of `'a`.
fn derive<'a>(call: Call, make: impl FnOnce(RawComm) -> Result<RawComm>) -> Result<OwnedComm<'a>> {
    let (session, wire) = (call.comm.session(), call.comm.wire());
    call.open_if::<(), _>(wire == Wire::Typed, None, |call| {
        let parent = call.open().map_or_else(|| call.agree(0).map(|_| call.hidden()), Ok)?;
        let comm = OwnedComm::new(Comm::ours(session, make(parent)?, wire)?, true);
        if wire == Wire::Packed {
            // All its ranks are here, and none of them can have made another call on it.
            comm.channel.make_hidden(|| Ok(()))?;
        }
        Ok(comm)
    })
}
