//! Running a command under a time limit, and collecting its output.

use std::io::{Error, Read, Result};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use super::{Ending, supervise};

/// What a job printed, and how it ended.
#[derive(Debug)]
pub struct Captured {
    /// The exit code, or `None` if the job was stopped at its time limit.
    pub code: Option<i32>,
    /// The same, but it tells a signal from a code.
    pub ending: Ending,
    /// Standard output.
    pub stdout: String,
    /// Standard error.
    pub stderr: String,
}

/// Runs `command` for at most `limit`, and collects its output.
pub fn capture(mut command: Command, limit: Duration) -> Result<Captured> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let program = command.get_program().to_owned();
    let failed = |cause| Error::other(format!("cannot run `{}`: {cause}", program.display()));
    let mut child = command.spawn().map_err(failed)?;
    let (stdout, stderr, start) = (child.stdout.take(), child.stderr.take(), Instant::now());
    thread::scope(|scope| {
        let readers = [scope.spawn(|| read(stdout)), scope.spawn(|| read(stderr))];
        let ending = supervise(&mut child, || start.elapsed() > limit).map_err(failed)?;
        let [stdout, stderr] = readers.map(|reader| reader.join().unwrap_or_default());
        Ok(Captured { code: ending.code(), ending, stdout, stderr })
    })
}

fn read(pipe: Option<impl Read>) -> String {
    let mut bytes = Vec::new();
    // What came before a failure is still worth showing.
    let _ = pipe.map(|mut pipe| pipe.read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into_owned()
}
