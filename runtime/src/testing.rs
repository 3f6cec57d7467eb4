//! What `#[hetero::test]` runs: the test executable again, on real ranks, for the one test.

use hetero_launch::{Library, Ranks, Test};

use crate::mpi::{self, Comm, Outcome};

/// Runs `body` as the test at `path`, which starts with the crate's name.
#[track_caller]
pub fn test<R: Outcome>(path: &str, ranks: impl Ranks, seconds: u64, body: fn(&Comm) -> R) {
    let test = Test::at(path);
    if test.has_this_rank() {
        mpi::run(body);
        test.pass_this_rank();
    }
    if let Err(failure) = test.launch(&linked_library(), ranks.sizes(), seconds) {
        panic!("{failure}");
    }
}

/// The MPI library of this very program.
pub fn linked_library() -> Library {
    let (include_dirs, lib_dirs) = (env!("HETERO_MPI_INCLUDE_DIRS"), env!("HETERO_MPI_LIB_DIRS"));
    Library::recorded(env!("HETERO_MPI_COMPILER"), include_dirs, lib_dirs)
}
