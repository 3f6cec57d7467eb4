//! The starter projects. Each is a folder in `templates/` and a row here.

use std::path::Path;

use clap::ValueEnum;
use clap::builder::PossibleValue;
use include_dir::{Dir, DirEntry, include_dir};

/// A link to the workspace's folder, which `cargo package` follows.
static FOLDERS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/templates");

/// The first is the default.
pub const TEMPLATES: &[Template] = &[
    Template {
        name: "hybrid",
        about: "One struct shared by Rust, an OpenCL kernel and MPI ranks",
        features: &["mpi", "opencl"],
    },
    Template {
        name: "heat",
        about: "A heat solver in safe Rust, with halos, a checkpoint and a restart",
        features: &["mpi", "opencl"],
    },
    Template {
        name: "mpi",
        about: "Nested structs and a persistent halo; needs no OpenCL",
        features: &["mpi"],
    },
    Template {
        name: "vectors",
        about: "Algorithms and Rust closures on device vectors; needs no MPI",
        features: &["opencl"],
    },
    Template {
        name: "pipes",
        about: "Two kernels joined by a pipe; needs no MPI",
        features: &["opencl"],
    },
    Template {
        name: "cuda",
        about: "One struct shared by Rust, a CUDA kernel and an algorithm; needs no MPI",
        features: &["cuda"],
    },
];

#[derive(Clone, Copy, Debug)]
pub struct Template {
    pub name: &'static str,
    pub about: &'static str,
    /// The features of hetero that it needs: one, or the two default ones.
    pub features: &'static [&'static str],
}

impl Template {
    /// Each file's path in a project, and its text.
    pub fn files(&self) -> impl Iterator<Item = (&Path, &str)> {
        let mut pending: Vec<_> = FOLDERS.get_entry(self.name).into_iter().collect();
        std::iter::from_fn(move || pending.pop().inspect(|entry| pending.extend(entry.children())))
            .filter_map(DirEntry::as_file)
            .filter_map(|it| Some((it.path().strip_prefix(self.name).ok()?, it.contents_utf8()?)))
    }
}

impl ValueEnum for Template {
    fn value_variants<'a>() -> &'a [Self] {
        TEMPLATES
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name).help(self.about))
    }
}
