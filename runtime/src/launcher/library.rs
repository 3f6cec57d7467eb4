//! An MPI library, and the launcher that belongs to it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::error::{Result, error};

/// Libraries of one family take the same launcher and flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Open MPI and what is built on it.
    OpenMpi,
    /// MPICH and its kin, such as Intel MPI and MVAPICH.
    Mpich,
}

/// Where a program's MPI library was found when it was built.
#[derive(Clone, Debug, Default)]
pub struct Library {
    /// The compiler wrapper, if the library was found through one.
    pub compiler: Option<PathBuf>,
    /// Where its headers are.
    pub include_dirs: Vec<PathBuf>,
    /// Where its shared objects are.
    pub lib_dirs: Vec<PathBuf>,
}

/// A program that starts ranks.
#[derive(Clone, Debug)]
pub struct Launcher {
    /// Its executable.
    pub program: PathBuf,
    /// Whose flags it takes.
    pub family: Family,
}

impl Library {
    /// From the three variables that the build script records.
    pub fn recorded(compiler: &str, include_dirs: &str, lib_dirs: &str) -> Self {
        let split = |list| env::split_paths(list).filter(|dir| dir.is_absolute()).collect();
        let compiler = which::which(compiler).ok();
        Self { compiler, include_dirs: split(include_dirs), lib_dirs: split(lib_dirs) }
    }

    /// The library of this very program.
    #[cfg(feature = "mpi")]
    pub fn linked() -> Self {
        let (include_dirs, lib_dirs) =
            (env!("HETERO_MPI_INCLUDE_DIRS"), env!("HETERO_MPI_LIB_DIRS"));
        Self::recorded(env!("HETERO_MPI_COMPILER"), include_dirs, lib_dirs)
    }

    /// The family, as the library's header tells it.
    pub fn family(&self) -> Family {
        let dirs =
            self.include_dirs.iter().map(PathBuf::as_path).chain([Path::new("/usr/include")]);
        let header = dirs.into_iter().find_map(|dir| fs::read(dir.join("mpi.h")).ok());
        match header.is_some_and(|it| String::from_utf8_lossy(&it).contains("OMPI_MAJOR_VERSION")) {
            true => Family::OpenMpi,
            false => Family::Mpich,
        }
    }

    /// The first launcher of this library's family: beside the library if there is one, else on
    /// the `PATH`.
    pub fn launcher(&self) -> Result<Launcher> {
        let family = self.family();
        let (name, suffixed) = match family {
            Family::OpenMpi => ("Open MPI", "mpiexec.openmpi"),
            Family::Mpich => ("MPICH", "mpiexec.mpich"),
        };
        let beside_compiler = self.compiler.iter().filter_map(|it| Some(it.parent()?.to_owned()));
        let beside_library = self.lib_dirs.iter().filter_map(|it| Some(it.parent()?.join("bin")));
        let dirs = beside_compiler.chain(beside_library).chain([PathBuf::new()]);
        dirs.flat_map(|dir| [suffixed, "mpiexec"].map(|name| dir.join(name)))
            .filter_map(|candidate| Launcher::identify(&candidate).ok())
            .find(|launcher| launcher.family == family)
            .ok_or_else(|| {
                error!(
                    Unavailable,
                    "the program is linked to {name}, but no `mpiexec` of {name} was found\n\
                     help: run `cargo hetero doctor --install`, or put its folder on the PATH"
                )
            })
    }
}

impl Launcher {
    /// Asks `program` which launcher it is.
    pub fn identify(program: &Path) -> Result<Self> {
        let failed = |cause: &dyn std::fmt::Display| {
            error!(Unavailable, "cannot run the launcher `{}`: {cause}", program.display())
        };
        let program = which::which(program).map_err(|it| failed(&it))?;
        let version = Command::new(&program).arg("--version").output().map_err(|it| failed(&it))?;
        let version = String::from_utf8_lossy(&version.stdout);
        let is_open_mpi = ["Open MPI", "OpenRTE"].iter().any(|name| version.contains(name));
        Ok(Self { program, family: if is_open_mpi { Family::OpenMpi } else { Family::Mpich } })
    }
}
