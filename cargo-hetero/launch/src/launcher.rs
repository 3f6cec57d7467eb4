//! The programs that start ranks, and how to tell them apart.

use std::fmt::Display;
use std::io::{Error, Result};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::Family;

/// A program that starts ranks.
#[derive(Clone, Debug)]
pub struct Launcher {
    /// Its executable.
    pub program: PathBuf,
    /// Whose flags it takes.
    pub dialect: Dialect,
}

/// A set of launcher flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Open MPI's `mpiexec`.
    OpenMpi,
    /// MPICH's `mpiexec`. A plain job needs only the standard's `-n`, so unknown launchers are
    /// spoken to in this dialect too.
    Hydra,
    /// `srun`.
    Slurm {
        /// The plugin through which the library's ranks find each other, if Slurm has it.
        pmi: Option<&'static str>,
    },
}

impl Launcher {
    /// Asks `program` which launcher it is, and refuses one that cannot start a library of `family`.
    pub(super) fn identify(program: &Path, family: Family) -> Result<Self> {
        let failed = |cause: &dyn Display| {
            Error::other(format!("cannot run the launcher `{}`: {cause}", program.display()))
        };
        let program = which::which(program).map_err(|it| failed(&it))?;
        let ask = |question| -> Result<String> {
            let answer = Command::new(&program).arg(question).stdin(Stdio::null()).output();
            let answer = answer.map_err(|it| failed(&it))?;
            Ok(String::from_utf8_lossy(&[answer.stdout, answer.stderr].concat()).into_owned())
        };
        let version = ask("--version")?;
        let (dialect, serves) = if version.starts_with("slurm") {
            let wanted = if family == Family::OpenMpi { "pmix" } else { "pmi2" };
            (Dialect::Slurm { pmi: ask("--mpi=list")?.contains(wanted).then_some(wanted) }, family)
        } else if ["Open MPI", "OpenRTE"].iter().any(|name| version.contains(name)) {
            (Dialect::OpenMpi, Family::OpenMpi)
        } else if ["HYDRA", "Intel(R) MPI"].iter().any(|name| version.contains(name)) {
            (Dialect::Hydra, Family::Mpich)
        } else {
            (Dialect::Hydra, family)
        };
        if serves != family {
            return Err(Error::other(format!(
                "`{}` is the launcher of {serves}, but the program is linked to {family}\n\
                 help: leave the launcher out, or set MPICC to the compiler wrapper of {serves}",
                program.display()
            )));
        }
        Ok(Self { program, dialect })
    }
}
