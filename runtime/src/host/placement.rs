//! What launchers tell a rank through its environment. Reading it needs no MPI and no messages.

pub use super::cores::{share_cores, share_cores_with_device};
use super::settings;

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
    local_rank_source().map(|(_, rank)| rank)
}

/// The same, after the variable that holds it.
pub(super) fn local_rank_source() -> Option<(&'static str, usize)> {
    let variables = ["OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"];
    variables.into_iter().find_map(|variable| Some((variable, number(variable)?)))
}

/// How many ranks this process's host has.
pub fn local_size() -> Option<usize> {
    let under_slurm =
        || tasks_on_node(&settings::text("SLURM_STEP_TASKS_PER_NODE")?, number("SLURM_NODEID")?);
    ["OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"]
        .into_iter()
        .find_map(number)
        .or_else(under_slurm)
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
