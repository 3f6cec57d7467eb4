//! An MPI library, and the launcher that belongs to it.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::{Error, Result};
use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

use super::{Dialect, Launcher, Pmi};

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

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OpenMpi => "Open MPI",
            Self::Mpich => "MPICH",
        })
    }
}

impl Library {
    /// From the three variables that the build script records.
    pub fn recorded(compiler: &str, include_dirs: &str, lib_dirs: &str) -> Self {
        let split = |list| env::split_paths(list).filter(|dir| dir.is_absolute()).collect();
        let compiler = which::which(compiler).ok();
        Self { compiler, include_dirs: split(include_dirs), lib_dirs: split(lib_dirs) }
    }

    /// The family, as the library's header tells it.
    pub fn family(&self) -> Family {
        if self.header_has("OMPI_MAJOR_VERSION") { Family::OpenMpi } else { Family::Mpich }
    }

    pub(super) fn is_crays(&self) -> bool {
        self.header_has("CRAY_MPICH_VERSION")
    }

    fn header_has(&self, name: &str) -> bool {
        let dirs =
            self.include_dirs.iter().map(PathBuf::as_path).chain([Path::new("/usr/include")]);
        let header = dirs.into_iter().find_map(|dir| fs::read(dir.join("mpi.h")).ok());
        header.is_some_and(|it| String::from_utf8_lossy(&it).contains(name))
    }

    /// Inside a Slurm allocation, `srun` if it can start this library. Otherwise its `mpiexec`.
    pub fn launcher(&self) -> Result<Launcher> {
        let srun = env::var_os("SLURM_JOB_ID").and_then(|_| self.named_launcher("srun").ok());
        match srun {
            Some(srun) if matches!(&srun.dialect, Dialect::Slurm(pmi) if *pmi != Pmi::Missing) => {
                Ok(srun)
            }
            _ => self.mpiexec(),
        }
    }

    /// The first `mpiexec` of this library's family: beside the library if there is one, else on
    /// the `PATH`.
    pub fn mpiexec(&self) -> Result<Launcher> {
        let family = self.family();
        let suffixed = match family {
            Family::OpenMpi => "mpiexec.openmpi",
            Family::Mpich => "mpiexec.mpich",
        };
        let beside_compiler = self.compiler.iter().filter_map(|it| Some(it.parent()?.to_owned()));
        let beside_library = self.lib_dirs.iter().filter_map(|it| Some(it.parent()?.join("bin")));
        let dirs = beside_compiler.chain(beside_library).chain([PathBuf::new()]);
        dirs.flat_map(|dir| [suffixed, "mpiexec"].map(|name| dir.join(name)))
            .find_map(|candidate| Launcher::identify(&candidate, self).ok())
            .ok_or_else(|| {
                Error::other(format!(
                    "the MPI library is {family}, but no `mpiexec` of {family} was found\n\
                     help: run `cargo hetero doctor --install`, or put its folder on the PATH"
                ))
            })
    }

    /// The launcher that the user names, unless it belongs to another family.
    pub fn named_launcher(&self, program: impl AsRef<Path>) -> Result<Launcher> {
        Launcher::identify(program.as_ref(), self)
    }

    /// Puts this library's folders on the loader's search path in `variables`, if they are not
    /// there: the `mpi` crate records no run path in a program.
    pub fn add_to_search_path(&self, variables: &mut BTreeMap<OsString, OsString>) {
        let name = if cfg!(target_os = "macos") { "DYLD_LIBRARY_PATH" } else { "LD_LIBRARY_PATH" };
        let present = variables.get(OsStr::new(name)).cloned().or_else(|| env::var_os(name));
        let present = search_path(present);
        // The system's own folder would hide the user's libraries.
        let is_needed = |dir: &&PathBuf| !present.contains(dir) && !dir.join("libc.so.6").exists();
        let needed: Vec<_> = self.lib_dirs.iter().filter(is_needed).collect();
        if !needed.is_empty()
            && let Ok(path) = env::join_paths(needed.into_iter().chain(&present))
        {
            variables.insert(name.into(), path);
        }
    }
}

/// The folders of a search path, but for the one that rustup adds for the compiler's own libraries.
pub(super) fn search_path(value: Option<OsString>) -> Vec<PathBuf> {
    let toolchains = env::var_os("RUSTUP_HOME").map(|home| Path::new(&home).join("toolchains"));
    let is_rustups =
        |dir: &PathBuf| toolchains.is_some() && dir.ancestors().nth(2) == toolchains.as_deref();
    value.iter().flat_map(env::split_paths).filter(|dir| !is_rustups(dir)).collect()
}
