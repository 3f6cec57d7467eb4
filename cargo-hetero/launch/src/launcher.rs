//! The programs that start ranks, and how to tell them apart.

use std::fmt::Display;
use std::io::{Error, Result};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Family, Library, Pmi, Spread, process};

/// A program that starts ranks.
#[derive(Clone, Debug)]
pub struct Launcher {
    /// Its executable.
    pub program: PathBuf,
    /// Whose flags it takes.
    pub dialect: Dialect,
}

/// A set of launcher flags.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Open MPI's `mpiexec`.
    OpenMpi,
    /// MPICH's `mpiexec`. A plain job needs only the standard's `-n`, so unknown launchers are
    /// spoken to in this dialect too.
    Hydra,
    /// Intel MPI's, which is Hydra's but for how hosts are named.
    Intel,
    /// `srun`.
    Slurm(Pmi),
}

impl Launcher {
    /// Whether every rank is sure to run on this machine. Outside an allocation, `srun` asks for one.
    pub fn stays_here(&self, spread: &Spread) -> bool {
        spread.is_local() && !matches!(self.dialect, Dialect::Slurm(_))
    }

    /// Asks `program` which launcher it is, and refuses one that cannot start `library`.
    pub(super) fn identify(program: &Path, library: &Library) -> Result<Self> {
        let failed = |cause: &dyn Display| {
            Error::other(format!("cannot run the launcher `{}`: {cause}", program.display()))
        };
        let program = which::which(program).map_err(|it| failed(&it))?;
        let version = process::answer(Command::new(&program).arg("--version"));
        let (version, family) = (version.map_err(|it| failed(&it))?, library.family());
        let (dialect, serves) = if version.starts_with("slurm") {
            (Dialect::Slurm(Pmi::choose(&program, library)), family)
        } else if ["Open MPI", "OpenRTE"].iter().any(|name| version.contains(name)) {
            (Dialect::OpenMpi, Family::OpenMpi)
        } else if version.contains("Intel(R) MPI") {
            (Dialect::Intel, Family::Mpich)
        } else if version.contains("HYDRA") {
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
