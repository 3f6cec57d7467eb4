//! A job, and the command that starts it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::Read;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use super::{Family, Launcher, supervise};
use crate::error::{Result, error};

/// A program to run on some ranks.
#[derive(Clone, Debug)]
pub struct Job {
    /// The executable.
    pub program: PathBuf,
    /// Its arguments.
    pub arguments: Vec<OsString>,
    /// How many ranks.
    pub ranks: usize,
    /// Variables for every rank.
    pub env: BTreeMap<OsString, OsString>,
}

/// What a job printed, and how it ended.
#[derive(Debug)]
pub struct Captured {
    /// The exit code, or `None` if the job was stopped at its time limit.
    pub code: Option<i32>,
    /// Standard output.
    pub stdout: String,
    /// Standard error.
    pub stderr: String,
}

impl Job {
    /// A job with no arguments or variables.
    pub fn new(program: impl Into<PathBuf>, ranks: usize) -> Self {
        Self { program: program.into(), arguments: Vec::new(), ranks, env: BTreeMap::new() }
    }

    /// The command that starts the job, with any number of ranks, and as any user.
    pub fn command(&self, launcher: &Launcher) -> Command {
        let mut command = Command::new(&launcher.program);
        command.arg("-n").arg(self.ranks.to_string());
        match launcher.family {
            Family::OpenMpi => {
                command.args(["--oversubscribe", "--allow-run-as-root", "--bind-to", "none"]);
                for (name, value) in &self.env {
                    command.env(name, value).arg("-x").arg(name);
                }
            }
            Family::Mpich => {
                command.envs(&self.env);
            }
        }
        command.arg(&self.program).args(&self.arguments);
        command
    }

    /// Runs the job for at most `limit`, and collects its output.
    pub fn capture(&self, launcher: &Launcher, limit: Duration) -> Result<Captured> {
        capture(self.command(launcher), limit)
    }
}

/// Runs `command` for at most `limit`, and collects its output.
pub fn capture(mut command: Command, limit: Duration) -> Result<Captured> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let program = command.get_program().to_owned();
    let failed = |cause| error!(System, "cannot run `{}`: {cause}", program.display());
    let mut child = command.spawn().map_err(failed)?;
    let (stdout, stderr, start) = (child.stdout.take(), child.stderr.take(), Instant::now());
    thread::scope(|scope| {
        let readers = [scope.spawn(|| read(stdout)), scope.spawn(|| read(stderr))];
        let code = supervise(&mut child, || start.elapsed() > limit).map_err(failed)?;
        let [stdout, stderr] = readers.map(|reader| reader.join().unwrap_or_default());
        Ok(Captured { code, stdout, stderr })
    })
}

fn read(pipe: Option<impl Read>) -> String {
    let mut bytes = Vec::new();
    // What came before a failure is still worth showing.
    let _ = pipe.map(|mut pipe| pipe.read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into_owned()
}
