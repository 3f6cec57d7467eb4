//! What a rank makes of the variables that launchers leave, whether or not they are meant for it.

use crate::support::{Line, Probe, assert_says};

fn alone(variables: &[(&str, &str)], task: &str) -> Line {
    let mut line = Line::new(Probe::get().executable(), "/").words(task).on_loopback();
    line.0.envs(variables.iter().copied());
    line
}

#[test]
fn a_program_in_the_shell_of_a_slurm_step_runs_alone() {
    let shell = std::process::id().to_string();
    let step = [("SLURM_STEP_NUM_TASKS", "4"), ("SLURM_PROCID", "0"), ("SLURM_TASK_PID", &shell)];
    assert_eq!(alone(&step, "size").succeeds(), "0: 1\n");
    assert_eq!(alone(&step[..1], "size").succeeds(), "0: 1\n");
}

#[test]
fn a_task_of_srun_that_finds_no_others_is_refused() {
    let task = Line::new("sh", "/").arg("-c").arg(r#"SLURM_TASK_PID=$$ exec "$0" size"#);
    let first = task.arg(Probe::get().executable()).on_loopback();
    let second_in_a_script = alone(&[("SLURM_PROCID", "1")], "size");
    for line in [first, second_in_a_script] {
        let stderr = line.env("SLURM_STEP_NUM_TASKS", "2").exits(1).stderr;
        assert_says(&stderr, &["Slurm's `srun` started 2 ranks", "linked to"]);
    }
}

#[test]
fn a_foreign_hydra_with_one_rank_on_each_host_is_refused() {
    let hydra = [("PMI_SIZE", "3"), ("MPI_LOCALNRANKS", "1"), ("MPI_LOCALRANKID", "0")];
    assert_says(&alone(&hydra, "size").exits(1).stderr, &["MPICH's `mpiexec` started 3 ranks"]);
}

#[test]
fn ranks_share_out_the_devices_under_any_launcher() {
    for variable in ["PMI_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "PALS_LOCAL_RANKID"] {
        let device = |rank| {
            // The step that a launcher runs in has a number of its own.
            let two = [("POCL_DEVICES", "basic pthread"), ("SLURM_LOCALID", "0"), (variable, rank)];
            alone(&two, "device").succeeds()
        };
        assert_ne!(device("0"), device("1"), "{variable}");
    }
}
