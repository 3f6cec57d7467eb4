//! Slurm's plugin through which ranks find each other.

use std::path::Path;
use std::process::Command;

use crate::{Family, Library, process, setting};

/// Slurm's own variable for `--mpi`.
pub(crate) const CHOICE: &str = "SLURM_MPI_TYPE";

/// What `srun` is to be given as `--mpi`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pmi {
    /// This plugin.
    Named(String),
    /// Nothing, since the site's default serves the library.
    SiteDefault,
    /// Nothing, since no plugin is known to serve it.
    Missing,
}

impl Pmi {
    pub(crate) fn choose(srun: &Path, library: &Library) -> Self {
        // Inside a step, it is Slurm that has set the variable, for whatever that step runs.
        if let (Some(chosen), None) = (setting(CHOICE), setting("SLURM_STEP_ID")) {
            return Self::Named(chosen);
        }
        let usual = match library.family() {
            Family::OpenMpi => "pmix",
            // Cray's MPICH may also stand in for another when the program starts.
            Family::Mpich if library.is_crays() || has_crays_default(srun) => {
                return Self::SiteDefault;
            }
            Family::Mpich => "pmi2",
        };
        match process::answer(Command::new(srun).arg("--mpi=list")) {
            Ok(plugins) if plugins.contains(usual) => Self::Named(usual.to_owned()),
            _ => Self::Missing,
        }
    }
}

/// Every Slurm lists Cray's plugin, so only its being the default tells anything.
fn has_crays_default(srun: &Path) -> bool {
    let mut scontrol = Command::new(srun.with_file_name("scontrol"));
    let settings = process::answer(scontrol.args(["show", "config"])).unwrap_or_default();
    settings.lines().any(|line| line.split_whitespace().eq(["MpiDefault", "=", "cray_shasta"]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn crays_library_needs_no_plugin_to_be_named() {
        let folder = tempfile::tempdir().unwrap();
        let library = Library { include_dirs: vec![folder.path().into()], ..Library::default() };
        let chosen = |header| {
            std::fs::write(folder.path().join("mpi.h"), header).unwrap();
            Pmi::choose(&folder.path().join("srun"), &library)
        };
        assert_eq!(chosen("#define CRAY_MPICH_VERSION 8.1.28"), Pmi::SiteDefault);
        assert_eq!(chosen("#define MPICH_VERSION 4.0.2"), Pmi::Missing);
    }
}
