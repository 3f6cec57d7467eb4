//! The MPI library that a build would find. The search prints lines that are meant for cargo, so it
//! runs in a process of its own.

use std::env;
use std::path::PathBuf;
use std::process::{Child, Command, ExitCode, Stdio};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

/// As its only argument, this makes the subcommand that process.
pub const ARGUMENT: &str = "--print-selected-mpi";

#[derive(Debug, Deserialize, Serialize)]
pub struct SelectedMpi {
    pub wrapper: Option<String>,
    pub libs: Vec<String>,
    pub include_dirs: Vec<PathBuf>,
    pub lib_dirs: Vec<PathBuf>,
}

/// A search that is under way.
#[derive(Debug)]
pub struct Search(Child);

impl Search {
    pub fn start() -> Result<Self> {
        let mut command = Command::new(env::current_exe()?);
        command.arg(ARGUMENT).stdin(Stdio::null()).stdout(Stdio::piped());
        command.spawn().map(Self).context("cannot start the search for MPI")
    }

    /// `None` if there is no library.
    pub fn finish(self) -> Option<SelectedMpi> {
        let output = self.0.wait_with_output().ok()?;
        serde_json::from_str(String::from_utf8_lossy(&output.stdout).lines().last()?).ok()
    }
}

/// Searches, and prints what it finds as the last line.
pub fn print() -> ExitCode {
    let Ok(found) = build_probe_mpi::probe() else { return ExitCode::FAILURE };
    let selected = SelectedMpi {
        wrapper: found.mpicc,
        libs: found.libs,
        include_dirs: found.include_paths,
        lib_dirs: found.lib_paths,
    };
    println!("{}", serde_json::json!(selected));
    ExitCode::SUCCESS
}
