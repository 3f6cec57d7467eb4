//! Taking back a project that could not be finished.

use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::Result;

/// All that making a project can change.
pub struct Undo {
    /// The folders on the way to it that do not exist yet, innermost first.
    created: Vec<PathBuf>,
    /// Cargo adds a new package to the members of an enclosing workspace.
    manifests: Vec<(PathBuf, Vec<u8>)>,
}

impl Undo {
    pub fn prepare(project: &Path) -> Result<Self> {
        let project = path::absolute(project)?;
        // Behind a folder that is still to be made, `..` could lead to one that must not be removed.
        let is_new = |dir: &&Path| dir.symlink_metadata().is_err();
        let created: Vec<_> = project.ancestors().take_while(is_new).map(Path::to_owned).collect();
        anyhow::ensure!(
            created.iter().all(|dir| dir.file_name().is_some()),
            "`{}` leads back out of a folder that does not exist",
            project.display()
        );
        let with_text = |path: PathBuf| fs::read(&path).ok().map(|text| (path, text));
        let manifests = project.ancestors().map(|dir| dir.join("Cargo.toml")).filter_map(with_text);
        Ok(Self { created, manifests: manifests.collect() })
    }

    /// Does what it can: the error that led here is the one to report.
    pub fn apply(self) {
        if let Some((project, parents)) = self.created.split_first() {
            let _ = fs::remove_dir_all(project);
            parents.iter().for_each(|dir| drop(fs::remove_dir(dir)));
        }
        for (path, text) in self.manifests {
            if fs::read(&path).is_ok_and(|now| now != text) {
                let _ = fs::write(path, text);
            }
        }
    }
}
