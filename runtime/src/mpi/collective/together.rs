//! Steps of larger calls, which succeed on all ranks or on none.

use std::fmt::Debug;

use crate::Datatype;
use crate::datatype::mix;
use crate::error::{Result, ensure};
use crate::mpi::call::Call;
use crate::mpi::sys::communicator;
use crate::mpi::{Comm, OwnedComm, Wire};

impl<'a> Call<'a> {
    /// Does `work` on each rank, as a collective on `T`s.
    pub fn together<T: Datatype, R>(self, work: impl FnOnce() -> Result<R>) -> Result<R> {
        self.alike::<T, _>("", (), work)
    }

    /// The same, where all ranks must pass the same `arguments`, which are `what`.
    pub fn alike<T: Datatype, R>(
        self,
        what: &str,
        arguments: impl Debug,
        work: impl FnOnce() -> Result<R>,
    ) -> Result<R> {
        self.collective::<T, _>(None, |call| {
            let (result, arguments) = (work()?, format!("{arguments:?}"));
            let all = call.agree(arguments.bytes().map(u64::from).fold(0, mix) as usize)?;
            ensure!(
                all.least == all.most,
                Mismatch,
                "the ranks differ in the {what}, which on this one is {arguments}"
            );
            Ok(result)
        })
    }

    /// A communicator that the program cannot reach, and a tag on it that is this call's alone.
    pub fn side_channel(self) -> Result<(&'a Comm, u32)> {
        let comm = self.comm;
        if comm.side.get().is_none() {
            let side = self.collective::<(), _>(None, |call| {
                let raw = call.agree(0).and_then(|_| communicator::duplicate(call.hidden()))?;
                let side = OwnedComm::new(Comm::ours(comm.session(), raw, Wire::Packed)?, true);
                side.channel.make_hidden(|| Ok(())).map(|_| side)
            })?;
            comm.side.get_or_init(|| Box::new(side));
        }
        let tag = comm.halos.replace((comm.halos.get() + 1) % comm.session().tags.max);
        Ok((comm.side.get().expect("it has been made"), tag))
    }
}
