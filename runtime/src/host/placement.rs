//! What launchers tell a rank through its environment. Reading it needs no MPI and no messages.

pub use super::cores::{pinning_workers, share_cores, share_cores_with_device, take_cores};
use super::settings;

/// Slurm's comes last, since the other launchers run inside its steps.
const LOCAL_RANK: [&str; 7] = [
    "OMPI_COMM_WORLD_LOCAL_RANK",
    "MPI_LOCALRANKID",
    "MV2_COMM_WORLD_LOCAL_RANK",
    "PMI_LOCAL_RANK",
    "PALS_LOCAL_RANKID",
    "FLUX_TASK_LOCAL_ID",
    "SLURM_LOCALID",
];
const LOCAL_SIZE: [&str; 5] = [
    "OMPI_COMM_WORLD_LOCAL_SIZE",
    "MPI_LOCALNRANKS",
    "MV2_COMM_WORLD_LOCAL_SIZE",
    "PMI_LOCAL_SIZE",
    "PALS_LOCAL_SIZE",
];

fn number(variable: &str) -> Option<usize> {
    settings::text(variable)?.parse().ok()
}

/// Which launcher started this process, and how many ranks it started.
pub fn launched() -> Option<(&'static str, usize)> {
    let open_mpi = || Some(("Open MPI's `mpiexec`", number("OMPI_COMM_WORLD_SIZE")?));
    let hydra = || {
        // Slurm sets `PMI_SIZE` too, and Hydra does not if its ranks reach it through a port.
        let on_this_host = number("MPI_LOCALNRANKS")?;
        Some(("MPICH's `mpiexec`", number("PMI_SIZE").unwrap_or(on_this_host)))
    };
    let mvapich = || Some(("MVAPICH's `mpirun_rsh`", number("MV2_COMM_WORLD_SIZE")?));
    let slurm =
        || Some(("Slurm's `srun`", number("SLURM_STEP_NUM_TASKS").filter(|_| is_a_task())?));
    open_mpi().or_else(hydra).or_else(mvapich).or_else(slurm)
}

/// This process's rank and the number of ranks, where the launcher tells both.
pub fn rank_and_size() -> Option<(usize, usize)> {
    let variables = ["OMPI_COMM_WORLD_RANK", "PMI_RANK", "MV2_COMM_WORLD_RANK", "SLURM_PROCID"];
    variables.into_iter().find_map(number).zip(launched().map(|(_, size)| size))
}

/// A program that is typed into the shell of a Slurm step inherits the variables of its first task.
fn is_a_task() -> bool {
    number("SLURM_TASK_PID") == Some(std::process::id() as usize)
        || number("SLURM_PROCID") > Some(0)
}

/// This process's number among the ranks of its host.
pub fn local_rank() -> Option<usize> {
    local_rank_source().map(|(_, rank)| rank)
}

/// The same, after the variable that holds it.
pub(super) fn local_rank_source() -> Option<(&'static str, usize)> {
    LOCAL_RANK.into_iter().find_map(|variable| Some((variable, number(variable)?)))
}

/// How many ranks this process's host has.
pub fn local_size() -> Option<usize> {
    let under_slurm =
        || tasks_on_node(&settings::text("SLURM_STEP_TASKS_PER_NODE")?, number("SLURM_NODEID")?);
    LOCAL_SIZE.into_iter().find_map(number).or_else(under_slurm)
}

/// Slurm writes 2, 2, 2 and 1 as `2(x3),1`.
fn tasks_on_node(list: &str, node: usize) -> Option<usize> {
    let expand = |run: &str| {
        let (tasks, nodes) = run.trim_end_matches(')').split_once("(x").unwrap_or((run, "1"));
        Some(std::iter::repeat_n(tasks.parse().ok()?, nodes.parse().ok()?))
    };
    list.split(',').map_while(expand).flatten().nth(node)
}

#[cfg(test)]
mod tests {
    #[test]
    fn slurms_task_counts_are_expanded() {
        let counts = [0, 2, 3, 4].map(|node| super::tasks_on_node("2(x3),1", node));
        assert_eq!(counts, [Some(2), Some(2), Some(1), None]);
    }
}
