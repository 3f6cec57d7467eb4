//! What is said to Slurm. Scripts stand in for it here, and `scripts/release-check` has a real one.

use tempfile::TempDir;

use crate::support::{Line, Probe, assert_says, read, write, write_program};

const ALLOCATION: [(&str, &str); 3] =
    [("SLURM_JOB_ID", "7"), ("SLURM_JOB_NUM_NODES", "2"), ("SLURM_NTASKS", "6")];

/// A site whose `srun` prints its arguments and variables in place of starting a job.
struct Site(TempDir);

impl Site {
    fn new(plugins: &str, default: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let srun = format!(
            "case $1 in --version) echo slurm 22.05.8 ;; --mpi=list) echo {plugins} ;; \
             *) echo \"$*\"; env ;; esac"
        );
        write_program(folder.path().join("srun"), &srun);
        let scontrol = format!("echo 'MinJobAge = 300 sec'; echo 'MpiDefault     = {default}'");
        write_program(folder.path().join("scontrol"), &scontrol);
        Self(folder)
    }

    fn login_node(&self, probe: &Probe, words: &str) -> Line {
        probe.hetero(words).preferring(self.0.path())
    }

    fn allocation(&self, probe: &Probe, words: &str) -> Line {
        let mut line = self.login_node(probe, words);
        line.0.envs(ALLOCATION);
        line
    }
}

#[test]
fn an_allocation_is_filled_by_srun_if_it_has_the_librarys_pmi() {
    let Some(mpich) = Probe::relinked() else { return };
    let command = |probe, plugins| {
        Site::new(plugins, "none").allocation(probe, "run --dry-run --tag-output").succeeds()
    };
    assert_says(&command(Probe::get(), "pmi2 pmix"), &["srun -n 6", "--mpi=pmix", "--label"]);
    assert_says(&command(mpich, "cray_shasta pmi2 pmix"), &["srun -n 6", "--mpi=pmi2", "--label"]);
    assert_says(&command(Probe::get(), "pmi2"), &["mpiexec.openmpi -n 6", "--tag-output"]);
}

#[test]
fn a_cray_keeps_its_default_plugin() {
    let Some(mpich) = Probe::relinked() else { return };
    let site = Site::new("cray_shasta pmi2 pmix", "cray_shasta");
    let command = site.allocation(mpich, "run --dry-run").succeeds();
    assert!(command.contains("srun -n 6") && !command.contains("--mpi"), "{command}");
    assert_says(&site.allocation(Probe::get(), "run --dry-run").succeeds(), &["--mpi=pmix"]);
}

#[test]
fn the_user_can_choose_the_plugin() {
    let site = Site::new("pmi2 pmix", "none");
    let dry_run = || site.allocation(Probe::get(), "run --dry-run");
    for line in [
        dry_run().env("SLURM_MPI_TYPE", "pmi2"),
        dry_run().env("SLURM_MPI_TYPE", "none").words("--env SLURM_MPI_TYPE=pmi2"),
    ] {
        let command = line.succeeds();
        assert!(command.contains("--mpi=pmi2") && !command.contains("pmix"), "{command}");
    }
    let in_a_shell = dry_run().env("SLURM_MPI_TYPE", "pmi2").env("SLURM_STEP_ID", "0");
    assert_says(&in_a_shell.succeeds(), &["--mpi=pmix"]);
}

#[test]
fn srun_outside_an_allocation_starts_ranks_elsewhere() {
    let site = Site::new("pmix", "none");
    let line = site.login_node(Probe::get(), "run --launcher srun -n 8 --ranks-per-host 2");
    let seen = line.env("SLURM_CONF", "/site/slurm.conf").succeeds();
    assert_says(&seen, &["-n 8", "--ntasks-per-node=2", "SLURM_CONF=/site/slurm.conf"]);
    assert!(!seen.contains("OMPI_MCA_btl") && !seen.contains("UCX_TLS"), "{seen}");
}

#[test]
fn fourteen_thousand_ranks_fit_in_a_command() {
    let site = Site::new("pmix", "none");
    let lines =
        |form: &str| String::from_iter((0..110).map(|it| format!("compute-{it:03}{form}\n")));
    write(site.0.path().join("hosts"), &lines(":128"));
    let line = site.allocation(Probe::get(), "run --hostfile").arg(site.0.path().join("hosts"));
    let seen = line.succeeds();
    assert_says(&seen, &["-n 14080"]);
    let file = seen.split(' ').find_map(|word| word.strip_prefix("--nodelist=")).unwrap();
    assert_eq!(read(file), lines("*128"));
}
