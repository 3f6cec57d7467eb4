//! A program, and how it is to be started.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::Result;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use super::{Captured, Launcher, Spread, capture, command, confine};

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
    /// Where the ranks go.
    pub spread: Spread,
    /// Whether each line of output starts with its rank.
    pub tag_output: bool,
}

impl Job {
    /// A job with no arguments or variables, on the launcher's own choice of hosts.
    pub fn new(program: impl Into<PathBuf>, ranks: usize) -> Self {
        Self {
            program: program.into(),
            arguments: Vec::new(),
            ranks,
            env: BTreeMap::new(),
            spread: Spread::default(),
            tag_output: false,
        }
    }

    /// The command that starts the job here and now, with any number of ranks, and as any user.
    pub fn command(&self, launcher: &Launcher) -> Command {
        let mut command = self.portable_command(launcher);
        if self.spread.is_local() {
            confine::to_this_host(&mut command);
        }
        confine::to_own_session(&mut command, launcher);
        command
    }

    /// The command without the settings that would be wrong in a script that runs elsewhere.
    pub fn portable_command(&self, launcher: &Launcher) -> Command {
        command::translate(self, launcher)
    }

    /// Runs the job for at most `limit`, and collects its output.
    pub fn capture(&self, launcher: &Launcher, limit: Duration) -> Result<Captured> {
        capture(self.command(launcher), limit)
    }
}
