//! `run` under Open MPI and MPICH: one world, whatever the launcher, the user and the machine.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::{fs, thread};

use hetero_launch::{Job, Library};
use tempfile::TempDir;

use crate::support::{Line, Probe, assert_says, is_root, write};

fn each_rank(ranks: usize, answer: &str) -> Vec<String> {
    let mut lines: Vec<_> = (0..ranks).map(|rank| format!("{rank}: {answer}")).collect();
    lines.sort();
    lines
}

#[test]
fn more_ranks_than_cores_make_one_world() {
    let ranks = thread::available_parallelism().unwrap().get() + 2;
    for probe in Probe::all() {
        let lines = probe.hetero(&format!("run -n {ranks} size")).sorted_lines();
        assert_eq!(lines, each_rank(ranks, &ranks.to_string()));
    }
}

#[test]
fn a_change_of_mpicc_links_the_new_library_once() {
    let Some(relinked) = Probe::relinked() else { return };
    assert_eq!(Probe::get().hetero("run library").succeeds(), "0: false\n");
    let again = relinked.hetero("run library").exits(0);
    assert_eq!(again.stdout, "0: true\n");
    assert!(!again.stderr.contains("Relinking"), "{}", again.stderr);
    assert_says(&again.stderr, &["mpiexec.mpich"]);
}

#[test]
fn the_launcher_of_another_mpi_is_refused() {
    let Some(mpich) = Probe::relinked() else { return };
    let line = Probe::get().hetero("run -n 2 --launcher mpiexec.mpich size");
    line.fails_saying(&["launcher of MPICH", "linked to Open MPI"]);
    let line = mpich.hetero("run -n 2 --launcher mpiexec.openmpi size");
    line.fails_saying(&["launcher of Open MPI", "linked to MPICH"]);
    mpich.hetero("run --launcher nowhere").fails_saying(&["cannot run the launcher `nowhere`"]);
}

#[test]
fn a_program_under_a_foreign_launcher_names_both_sides() {
    let Some(_) = Probe::relinked() else { return };
    let hydra = Library::default().named_launcher("mpiexec.mpich").unwrap();
    let mut job = Job::new(Probe::get().executable(), 2);
    job.arguments = vec!["size".into()];
    let finished = job.capture(&hydra, crate::support::LIMIT).unwrap();
    assert_ne!(finished.code, Some(0));
    assert_says(&finished.stderr, &["MPICH's `mpiexec` started 2 ranks", "linked to Open MPI"]);
}

#[test]
fn only_root_is_warned_and_in_one_line() {
    let stderr = Probe::get().hetero("run size").exits(0).stderr;
    let warnings: Vec<_> = stderr.lines().filter(|line| line.contains(" as root")).collect();
    assert_eq!(warnings.len(), usize::from(is_root()), "{stderr}");
}

#[test]
fn a_variable_arrives_as_typed() {
    let value = "two words, a=b; $HOME \"quoted\" 'too' \\";
    for probe in Probe::all() {
        let line = probe.hetero("run -n 2 --env").arg(format!("TEXT={value}"));
        assert_eq!(line.words("variable TEXT").sorted_lines(), each_rank(2, value));
    }
}

#[test]
fn one_host_needs_no_ssh() {
    let empty = TempDir::new().unwrap();
    for probe in Probe::all() {
        let line = probe.hetero("run -n 2 --env").arg(format!("PATH={}", empty.path().display()));
        assert_eq!(line.words("size").sorted_lines(), each_rank(2, "2"));
    }
}

#[test]
fn arguments_arrive_untouched() {
    let plain = ["two words", "", "-n", "3", "--", "--help", "$HOME", "*", "a\"b'c\\", "é\nline"];
    let launchers_own = [":", "--mca", "btl", "none", "--map-by", "${HOME}", ""];
    for probe in Probe::all() {
        for words in [&plain[..], &launchers_own] {
            let mut words: Vec<_> = words.iter().map(OsStr::new).collect();
            words.push(OsStr::from_bytes(b"not \xff UTF-8"));
            let line = words.iter().fold(probe.hetero("run -n 2 -- arguments"), Line::arg);
            assert_eq!(line.sorted_lines(), each_rank(2, &format!("{words:?}")));
        }
    }
}

#[test]
fn standard_input_reaches_rank_zero() {
    let folder = TempDir::new().unwrap();
    write(folder.path().join("input"), "typed text");
    for probe in Probe::all() {
        let mut command = probe.hetero("run -n 2 --timeout 60 input").0;
        let input = fs::File::open(folder.path().join("input")).unwrap();
        let output = command.stdin(input).output().unwrap();
        assert_says(&String::from_utf8_lossy(&output.stdout), &["0: typed text\n", "1: \n"]);
    }
}

#[test]
fn tagged_lines_start_with_their_rank() {
    for probe in Probe::all() {
        let lines = probe.hetero("run -n 2 --tag-output size").sorted_lines();
        assert_eq!(lines.len(), 2);
        for (rank, line) in lines.iter().enumerate() {
            assert!(line.starts_with('[') && line.contains(&format!("{rank}]")), "{line}");
        }
    }
}

#[test]
fn ranks_on_one_host_use_no_network() {
    for probe in Probe::all() {
        let lines = probe.hetero("run -n 2 addresses").sorted_lines();
        assert_eq!(lines.len(), 2);
        let loopback = format!("{:08X}", u32::from_ne_bytes([127, 0, 0, 1]));
        let mut addresses = lines.iter().flat_map(|line| line.split_whitespace().skip(1));
        assert!(addresses.all(|address| address == loopback), "{lines:?}");
    }
}

#[test]
fn a_dry_run_can_be_pasted_into_a_shell() {
    for probe in Probe::all() {
        let line = probe.hetero("run -n 2 --dry-run --timeout 60 --env").arg("TEXT=it's $one; two");
        let script = line.words("variable TEXT").succeeds();
        assert_eq!(script.lines().count(), 1, "{script}");
        let lines = Line::new("sh", "/").arg("-c").arg(script).on_loopback().sorted_lines();
        assert_eq!(lines, each_rank(2, "it's $one; two"));
    }
}
