//! Running a job on the user's terminal, and leaving nothing behind if it must be stopped.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{ChildStderr, Command, ExitCode, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use hetero_launch::{Ending, kill_descendants, oclgrind, supervise};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::shell;

/// The exit code of `timeout`.
const TIMED_OUT: u8 = 124;

/// Runs `command` to its end, to `timeout` or to a signal. With `check`, a report from Oclgrind
/// fails it. It stays in the terminal's process group, or it could not read from the terminal.
pub fn run(mut command: Command, timeout: Option<usize>, check: bool) -> Result<ExitCode> {
    let received = Arc::new(AtomicUsize::new(0));
    for signal in [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&signal| !is_ignored(signal)) {
        signal_hook::flag::register_usize(signal, Arc::clone(&received), signal as usize)?;
    }
    keep_together(&mut command);
    if check {
        command.stderr(Stdio::piped());
    }
    let program = command.get_program().to_owned();
    let mut child =
        command.spawn().with_context(|| format!("cannot run `{}`", program.display()))?;
    let relay = child.stderr.take().map(|stderr| thread::spawn(|| relay(stderr)));

    let start = Instant::now();
    let signal = || Some(received.load(Ordering::Relaxed) as u8).filter(|&signal| signal != 0);
    let is_late = || timeout.is_some_and(|seconds| start.elapsed().as_secs() >= seconds as u64);
    let ending = supervise(&mut child, || signal().is_some() || is_late())?;
    if !matches!(ending, Ending::Exited(_)) || signal().is_some() {
        kill_descendants();
    }
    let has_fault = relay.is_some_and(|relay| relay.join().unwrap_or(false));
    Ok(ExitCode::from(match (signal(), ending) {
        (Some(signal), _) => 128 + signal,
        (None, Ending::Stopped) => {
            let seconds = timeout.unwrap_or_default();
            shell::error(format_args!("the job was stopped at its time limit of {seconds} s"));
            TIMED_OUT
        }
        (None, Ending::Killed(signal)) => {
            shell::error(format_args!("`{}` {ending}", program.display()));
            128 + signal as u8
        }
        (None, Ending::Exited(0)) if has_fault => {
            bail!("Oclgrind found a fault in a kernel: see above")
        }
        (None, Ending::Exited(code)) => code as u8,
    }))
}

/// Passes standard error on, and returns whether it held a report.
fn relay(stderr: ChildStderr) -> bool {
    let (mut stderr, mut line, mut has_report) = (BufReader::new(stderr), Vec::new(), false);
    while stderr.read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
        has_report |= oclgrind::is_report(&String::from_utf8_lossy(&line));
        let _ = io::stderr().write_all(&line);
        line.clear();
    }
    has_report
}

/// Under `nohup` a hang-up must stay harmless.
fn is_ignored(signal: i32) -> bool {
    // SAFETY: an action of zeros is valid, and with no new action the call only reads the present.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

/// Ranks that outlive their launcher become children of this process, where they can be found. And
/// if this process is killed outright, the launcher is told to stop.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
fn keep_together(command: &mut Command) {
    // SAFETY: these options take no pointers, and the call is safe in a forked child.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1 as libc::c_ulong);
        std::os::unix::process::CommandExt::pre_exec(command, || {
            libc::prctl(libc::PR_SET_PDEATHSIG, SIGTERM as libc::c_ulong);
            Ok(())
        });
    }
}
