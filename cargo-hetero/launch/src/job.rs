//! A program, and how it is to be started.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::Result;
use std::path::PathBuf;
use std::time::Duration;

use super::{Captured, Launcher, Spread, capture};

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

    /// Runs the job for at most `limit`, and collects its output.
    pub fn capture(&self, launcher: &Launcher, limit: Duration) -> Result<Captured> {
        capture(self.command(launcher)?, limit)
    }
}
