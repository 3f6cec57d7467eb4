//! What launchers tell a rank through its environment. Reading it needs no MPI and no messages.

use crate::settings;

fn number(variable: &str) -> Option<usize> {
    settings::text(variable)?.parse().ok()
}

/// Which launcher started this process, and how many ranks it started.
pub fn launched() -> Option<(&'static str, usize)> {
    let launchers = [
        ("Open MPI's `mpiexec`", "OMPI_COMM_WORLD_SIZE"),
        ("MPICH's `mpiexec`", "MPI_LOCALNRANKS"),
        ("Slurm's `srun`", "SLURM_STEP_NUM_TASKS"),
    ];
    launchers.into_iter().find_map(|(name, variable)| Some((name, number(variable)?)))
}

/// This process's number among the ranks of its host.
pub fn local_rank() -> Option<usize> {
    ["OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"].into_iter().find_map(number)
}
