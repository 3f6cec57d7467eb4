//! Which hetero a new project depends on.

use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result};
use toml_edit::{DocumentMut, InlineTable};

#[derive(Debug)]
pub enum Origin {
    Path(String),
    Git { url: String, revision: Option<String> },
    Published,
}

impl Origin {
    /// The hetero that this plugin was built from.
    pub fn of_this_plugin() -> Result<Self> {
        match (installed_from_git(), option_env!("BUILT_FROM_CHECKOUT")) {
            (Some(git), _) => Ok(git),
            (None, Some(checkout)) => Self::checkout(Path::new(checkout)).context(
                "this plugin's source is gone, so name another with `--hetero-path` or `--hetero-git`",
            ),
            (None, None) => Ok(Self::Published),
        }
    }

    /// From the root of a checkout, or the folder of the `hetero` package itself.
    pub fn checkout(path: &Path) -> Result<Self> {
        let is_hetero = |dir: &Path| {
            let manifest = read_toml(&dir.join("Cargo.toml"))?;
            Some(manifest.get("package")?.get("name")?.as_str()? == "hetero")
        };
        let package = [path.join("runtime"), path.to_owned()]
            .into_iter()
            .find(|dir| is_hetero(dir) == Some(true))
            .with_context(|| format!("`{}` is not a checkout of hetero", path.display()))?
            .canonicalize()?;
        let text = package.to_str().with_context(|| format!("{package:?} is not UTF-8"))?;
        Ok(Self::Path(text.to_owned()))
    }

    /// From `URL` or `URL#REVISION`.
    pub fn git(source: &str) -> Self {
        let (url, revision) = source.split_once('#').unzip();
        Self::Git { url: url.unwrap_or(source).to_owned(), revision: revision.map(str::to_owned) }
    }
}

/// Cargo tells a build nothing of its repository, but `cargo install` records it beside `bin`, as
/// `cargo-hetero 0.1.0 (git+URL?branch=main#REVISION)`.
fn installed_from_git() -> Option<Origin> {
    let record = read_toml(&env::current_exe().ok()?.parent()?.with_file_name(".crates.toml"))?;
    let (_, source) = record.get("v1")?.as_table()?.iter().find_map(|(package, _)| {
        package.strip_prefix("cargo-hetero ")?.strip_suffix(')')?.split_once(" (git+")
    })?;
    let (url, revision) = source.rsplit_once('#')?;
    let url = url.split('?').next()?.to_owned();
    Some(Origin::Git { url, revision: Some(revision.to_owned()) })
}

fn read_toml(path: &Path) -> Option<DocumentMut> {
    fs::read_to_string(path).ok()?.parse().ok()
}

impl From<Origin> for InlineTable {
    fn from(origin: Origin) -> Self {
        match origin {
            Origin::Path(path) => Self::from_iter([("path", path)]),
            Origin::Git { url, revision } => {
                [("git", url)].into_iter().chain(revision.map(|it| ("rev", it))).collect()
            }
            Origin::Published => {
                Self::from_iter([("version", concat!("=", env!("CARGO_PKG_VERSION")))])
            }
        }
    }
}
