//! Host files as people write them. Hosts other than this one appear only in dry runs.

use tempfile::TempDir;

use crate::support::{Line, Probe, assert_says, read, write, write_program};

fn with_hosts(probe: &Probe, folder: &TempDir, hosts: &str, words: &str) -> Line {
    let file = folder.path().join("my hosts");
    write(&file, hosts);
    probe.hetero("run --hostfile").arg(file).words(words)
}

#[test]
fn a_job_fills_the_slots_under_any_launcher() {
    let folder = TempDir::new().unwrap();
    let hosts = "\u{feff}# this machine\r\n\r\nlocalhost slots=2  # most\r\nlocalhost\r\n";
    for probe in Probe::all() {
        let lines = with_hosts(probe, &folder, hosts, "size").sorted_lines();
        assert_eq!(lines, ["0: 3", "1: 3", "2: 3"]);
    }
}

#[test]
fn each_launcher_is_given_the_same_placement() {
    let (Some(mpich), folder) = (Probe::relinked(), TempDir::new().unwrap()) else { return };
    let srun = folder.path().join("srun");
    write_program(&srun, "echo slurm 22.05.8 pmi2");
    for (options, list, by_rank) in [
        ("", "a:3,b:1", "a,a,a,b"),
        ("-n 2", "a:2", "a,a"),
        ("--ranks-per-host 2", "a:2,b:2", "a,a,b,b"),
    ] {
        let dry_run = |probe| with_hosts(probe, &folder, "a:3\nb\n", "--dry-run").words(options);
        let words = |line: Line| shlex::split(&line.succeeds()).unwrap().join(" ");
        assert_says(&words(dry_run(Probe::get())), &[&format!(" --host {list} ")]);
        assert_says(&words(dry_run(mpich)), &[&format!(" -hosts {list} ")]);
        let slurm = dry_run(mpich).arg("--launcher").arg(&srun);
        assert_says(&words(slurm), &[&format!(" --nodelist={by_rank} ")]);
    }
}

/// What the file holds that follows `flag` in the command of a dry run.
fn file_after(flag: &str, line: Line) -> String {
    let words = shlex::split(&line.succeeds()).unwrap();
    read(&words[words.iter().position(|word| word == flag).expect(flag) + 1])
}

#[test]
fn intel_mpi_is_given_a_machine_file() {
    let (Some(mpich), folder) = (Probe::relinked(), TempDir::new().unwrap()) else { return };
    let intel = folder.path().join("mpiexec");
    write_program(&intel, "echo 'Intel(R) MPI Library for Linux* OS, Version 2021.17'");
    let line = with_hosts(mpich, &folder, "a slots=3\nb\n", "--dry-run --launcher").arg(intel);
    assert_eq!(file_after("-machinefile", line), "a:3\nb:1\n");
}

#[test]
fn more_hosts_than_a_command_holds_go_in_a_file() {
    let (Some(mpich), folder) = (Probe::relinked(), TempDir::new().unwrap()) else { return };
    let lines = |form: &str| String::from_iter((0..14_000).map(|it| format!("node{it}{form}\n")));
    let dry_run = |probe| with_hosts(probe, &folder, &lines(""), "--dry-run");
    assert_eq!(file_after("--hostfile", dry_run(Probe::get())), lines(" slots=1"));
    assert_eq!(file_after("-machinefile", dry_run(mpich)), lines(":1"));
}

#[test]
fn a_host_file_that_cannot_be_used_is_refused() {
    let folder = TempDir::new().unwrap();
    let dry_run = |hosts| with_hosts(Probe::get(), &folder, hosts, "--dry-run");
    dry_run("a\n\nb slots=many\n").fails_saying(&["my hosts` line 3: `many` is not a count"]);
    dry_run("a;b\n").fails_saying(&["line 1: `a;b` is not a host name"]);
    dry_run("a slots=4294967295\n").fails_saying(&["line 1: ", "at most 2147483647"]);
    dry_run("a:2000000000\nb:2000000000\n").fails_saying(&["line 2: ", "at most 2147483647"]);
    dry_run("a\nb\n").words("--ranks-per-host 2000000000").fails_saying(&["at most 2147483647"]);
    dry_run("# none\n").fails_saying(&["names no host"]);
    dry_run("a\nb\n").words("-n 3 --ranks-per-host 1").fails_saying(&["3 ranks do not fit on 2"]);
    Probe::get()
        .hetero("run --hostfile absent")
        .fails_saying(&["cannot read the host file `absent`"]);
}
