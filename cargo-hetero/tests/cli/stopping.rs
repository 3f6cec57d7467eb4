//! How a job ends: with its own code, at a time limit or at a signal, and with no process left.

use std::io::{self, BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use hetero_launch::supervise;

use crate::support::{LIMIT, Line, Probe, assert_says, read};

/// A zombie has ended, and only waits for a parent to ask.
fn is_running(process: &str) -> bool {
    let process: u32 = process.parse().unwrap();
    fs::read_to_string(format!("/proc/{process}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

#[test]
fn the_jobs_exit_code_comes_back() {
    for probe in Probe::all() {
        probe.hetero("run exit 42").exits(42);
        let stderr = probe.hetero("run -n 2 --timeout 60 fail").exits(101).stderr;
        assert_says(&stderr, &["rank 1: panicked: on purpose"]);
    }
}

#[test]
fn a_time_limit_leaves_no_rank() {
    for probe in Probe::all() {
        // On a busy machine a short limit can pass before the ranks have started.
        let started_both = [1, 4, 16].into_iter().any(|seconds| {
            let stopped = probe.hetero(&format!("run -n 2 --timeout {seconds} hang")).exits(124);
            assert_says(&stopped.stderr, &[&format!("time limit of {seconds} s")]);
            let ranks: Vec<_> =
                stopped.stdout.lines().filter(|it| it.parse::<u32>().is_ok()).collect();
            assert!(!ranks.iter().any(|rank| is_running(rank)), "{ranks:?}");
            ranks.len() == 2
        });
        assert!(started_both);
    }
}

/// Starts two ranks that ignore signals, in a process group of their own, and returns their ids.
fn start_hanging(probe: &Probe) -> (Child, [String; 2]) {
    start(probe.hetero("run --quiet -n 2 --timeout 100 hang"))
}

fn start(Line(mut command): Line) -> (Child, [String; 2]) {
    command.process_group(0).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    // SAFETY: the call is safe in a forked child. A background job inherits an ignored SIGINT.
    unsafe { command.pre_exec(|| Ok(_ = libc::signal(libc::SIGINT, libc::SIG_DFL))) };
    let mut child = command.spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
    let ranks = [lines.next().unwrap(), lines.next().unwrap()];
    assert!(ranks.iter().all(|rank| is_running(rank)));
    (child, ranks)
}

#[test]
fn a_signal_leaves_no_rank() {
    // Ctrl-C goes to the terminal's whole process group, and a batch system's signal to one process.
    let signals = [(libc::SIGINT, -1), (libc::SIGTERM, 1)];
    for (probe, (signal, reach)) in Probe::all().flat_map(|it| signals.map(|signal| (it, signal))) {
        let (mut child, ranks) = start_hanging(probe);
        // SAFETY: it takes no pointers.
        unsafe { libc::kill(reach * child.id() as i32, signal) };
        let start = Instant::now();
        assert_eq!(
            supervise(&mut child, || start.elapsed() > LIMIT).unwrap().code(),
            Some(128 + signal)
        );
        assert!(!ranks.iter().any(|rank| is_running(rank)), "{ranks:?} after signal {signal}");
    }
}

#[test]
fn a_job_stopped_with_ctrl_c_leaves_its_trace() {
    for probe in Probe::all() {
        let folder = tempfile::tempdir().unwrap();
        let trace = folder.path().join("job.json");
        let (child, _) = start(
            probe.hetero("run --quiet -n 2 --timeout 100 --trace").arg(&trace).words("-- hang"),
        );
        // SAFETY: it takes no pointers.
        unsafe { libc::kill(-(child.id() as i32), libc::SIGINT) };
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(128 + libc::SIGINT));
        assert_says(
            &String::from_utf8_lossy(&output.stderr),
            &["Rank 0 was stopped in its own code", "Rank 1 was stopped in its own code"],
        );
        assert_says(&read(trace), &["traceEvents"]);
    }
}

#[test]
fn the_launcher_stops_when_the_subcommand_is_killed() {
    let (mut child, ranks) = start_hanging(Probe::get());
    child.kill().unwrap();
    let start = Instant::now();
    while ranks.iter().any(|rank| is_running(rank)) {
        assert!(start.elapsed().as_secs() < 60, "{ranks:?} are left");
        thread::sleep(Duration::from_millis(50));
    }
    child.wait().unwrap();
}

#[test]
fn a_launcher_that_is_killed_is_named_and_leaves_no_rank() {
    for probe in Probe::all() {
        let (mut child, ranks) = start_hanging(probe);
        let launcher = read(format!("/proc/{0}/task/{0}/children", child.id()));
        // SAFETY: it takes no pointers.
        unsafe { libc::kill(launcher.trim().parse().unwrap(), libc::SIGKILL) };
        assert_eq!(child.wait().unwrap().code(), Some(137));
        assert!(!ranks.iter().any(|rank| is_running(rank)), "{ranks:?}");
        let stderr = io::read_to_string(child.stderr.unwrap()).unwrap();
        assert_says(&stderr, &["error: `", "mpiexec", "` was killed by SIGKILL"]);
    }
}
