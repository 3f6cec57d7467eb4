//! Writing a trace or a page whole, and over nothing but an earlier one.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use super::{json, page};

/// A new file, beside the one whose place it is to take.
pub struct Replacement {
    path: PathBuf,
    out: BufWriter<NamedTempFile>,
}

impl Replacement {
    pub fn of_trace(path: &Path) -> Result<Self> {
        Self::of(path, json::START, "a trace")
    }

    pub fn of_page(path: &Path) -> Result<Self> {
        Self::of(path, page::START, "a page")
    }

    fn of(path: &Path, start: &str, kind: &str) -> Result<Self> {
        let (name, mut found) = (path.display(), Vec::new());
        let failed = || format!("cannot write `{name}`");
        if path.is_file() || path.is_dir() {
            let read =
                File::open(path).and_then(|it| it.take(start.len() as u64).read_to_end(&mut found));
            read.with_context(failed)?;
        }
        ensure!(
            start.as_bytes().starts_with(&found) && (path.is_file() || !path.exists()),
            "`{name}` is not {kind} of hetero's, so it is left alone\n\
             help: name another file, and put `--` before the program's arguments"
        );
        // A link stays a link.
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        let (folder, usual) = (path.parent().unwrap_or(&path), Permissions::from_mode(0o666));
        let file =
            tempfile::Builder::new().permissions(usual).tempfile_in(folder).with_context(failed)?;
        Ok(Self { path, out: BufWriter::with_capacity(1 << 20, file) })
    }

    pub fn write(
        self,
        write: impl FnOnce(&mut BufWriter<NamedTempFile>) -> io::Result<()>,
    ) -> Result<()> {
        let Self { path, mut out } = self;
        let written = write(&mut out).and_then(|()| Ok(out.into_inner()?.persist(&path)?));
        written.map(drop).with_context(|| format!("cannot write `{}`", path.display()))
    }
}
