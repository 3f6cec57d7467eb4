//! Waiting for a launcher, and stopping it with all that it started.

use std::os::unix::process::ExitStatusExt;
use std::process::{self, Child};
use std::time::{Duration, Instant};
use std::{fmt, fs, io, thread};

use nix::sys::signal::Signal;
use nix::unistd::Pid;

const POLL: Duration = Duration::from_millis(2);
/// How long a launcher has to end its ranks, on other hosts too.
const GRACE: Duration = Duration::from_secs(3);

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// By itself, with this code.
    Exited(i32),
    /// By this signal, which [`supervise`] did not send.
    Killed(i32),
    /// By [`supervise`].
    Stopped,
}

impl Ending {
    /// The exit code as a shell gives it, unless the process was stopped.
    pub fn code(self) -> Option<i32> {
        match self {
            Self::Exited(code) => Some(code),
            Self::Killed(signal) => Some(128 + signal),
            Self::Stopped => None,
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Exited(code) => write!(f, "exited with code {code}"),
            Self::Killed(number) => match Signal::try_from(number) {
                Ok(signal) => write!(f, "was killed by {signal}"),
                Err(_) => write!(f, "was killed by signal {number}"),
            },
            Self::Stopped => f.write_str("was stopped"),
        }
    }
}

/// Waits for `child`. If `should_stop` says so first, stops it and its descendants.
pub fn supervise(child: &mut Child, mut should_stop: impl FnMut() -> bool) -> io::Result<Ending> {
    while !should_stop() {
        if let Some(status) = child.try_wait()? {
            let killed = || Ending::Killed(status.signal().unwrap_or_default());
            return Ok(status.code().map_or_else(killed, Ending::Exited));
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
    child.wait().map(|_| Ending::Stopped)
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
