//! Waiting for a launcher, and stopping it with all that it started.

use std::os::unix::process::ExitStatusExt;
use std::process::{self, Child};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use nix::sys::signal::Signal;
use nix::unistd::Pid;

const POLL: Duration = Duration::from_millis(2);
/// How long a launcher has to end its ranks, on other hosts too.
const GRACE: Duration = Duration::from_secs(3);

/// Waits for `child`, and returns its exit code as a shell would. If `should_stop` says so first,
/// stops it and its descendants, and returns `None`.
pub fn supervise(
    child: &mut Child,
    mut should_stop: impl FnMut() -> bool,
) -> io::Result<Option<i32>> {
    while !should_stop() {
        if let Some(status) = child.try_wait()? {
            return Ok(status.code().or(status.signal().map(|signal| 128 + signal)));
        }
        thread::sleep(POLL);
    }
    // Launchers put ranks in process groups of their own, so they are found by parentage.
    let descendants = descendants(child.id() as i32);
    signal(child.id() as i32, Signal::SIGTERM);
    let start = Instant::now();
    while child.try_wait()?.is_none() && start.elapsed() < GRACE {
        thread::sleep(POLL);
    }
    kill(|| descendants.iter().copied().filter(|&it| parent(it).is_some()).collect());
    child.kill()?;
    child.wait().map(|_| None)
}

/// Kills every process below this one.
pub fn kill_descendants() {
    kill(|| descendants(process::id() as i32));
}

/// Returns once none is `left`: a process takes a while to end, and may start another meanwhile.
fn kill(left: impl Fn() -> Vec<i32>) {
    let start = Instant::now();
    while let processes @ [_, ..] = &*left()
        && start.elapsed() < GRACE
    {
        processes.iter().for_each(|&process| signal(process, Signal::SIGKILL));
        thread::sleep(POLL);
    }
}

fn signal(process: i32, signal: Signal) {
    // A process that has ended already is no failure.
    let _ = nix::sys::signal::kill(Pid::from_raw(process), signal);
}

/// Where there is no `/proc`, none are known.
fn descendants(root: i32) -> Vec<i32> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let ids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let processes: Vec<_> = ids.filter_map(|it| Some((it, parent(it)?))).collect();
    let (mut found, mut pending) = (Vec::new(), vec![root]);
    while let Some(next) = pending.pop() {
        let children =
            processes.iter().filter(|(_, parent)| *parent == next).map(|&(child, _)| child);
        pending.extend(children.clone());
        found.extend(children);
    }
    found
}

/// `None` if the process has ended.
fn parent(process: i32) -> Option<i32> {
    let stat = fs::read(format!("/proc/{process}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    let mut fields = stat.rsplit_once(") ")?.1.split(' ');
    fields.next().filter(|&state| state != "Z")?;
    fields.next()?.parse().ok()
}
