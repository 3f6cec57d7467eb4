//! Runs rustc against the hetero that cargo has just built, so that nothing is built twice.

use std::cmp::Reverse;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

pub struct Rustc {
    hetero: PathBuf,
    /// What cases call the crate.
    pub name: &'static str,
}

pub struct Diagnostic {
    /// The lines of the case that it points at.
    lines: Vec<u64>,
    /// Its code, message, labels and notes, without the source, which holds the demand itself.
    pub words: String,
    pub rendered: String,
}

impl Rustc {
    /// Builds with other features lie side by side. The newest that has `item` is no older than
    /// the one that this test is linked to.
    pub fn with_hetero_that_has(item: &str) -> Self {
        let executable = env::current_exe().unwrap();
        let entries = fs::read_dir(executable.parent().unwrap()).unwrap().flatten();
        let is_hetero = |name: &str| name.starts_with("libhetero-") && name.ends_with(".rlib");
        let mut builds: Vec<_> =
            entries.filter(|it| is_hetero(&it.file_name().to_string_lossy())).collect();
        builds.sort_by_key(|it| Reverse(it.metadata().and_then(|it| it.modified()).ok()));

        let folder = TempDir::new().unwrap();
        let probe = folder.path().join("probe.rs");
        fs::write(&probe, format!("use hetero::{item};\nfn main() {{}}")).unwrap();
        let mut candidates =
            builds.iter().map(|build| Self { hetero: build.path(), name: "hetero" });
        let found = candidates.find(|rustc| rustc.errors(&probe).is_empty());
        found.unwrap_or_else(|| panic!("no build of hetero beside this test has `{item}`"))
    }

    pub fn errors(&self, case: &Path) -> Vec<Diagnostic> {
        let joined =
            |flag: &str, path: &Path| OsString::from_iter([flag.as_ref(), path.as_os_str()]);
        let folder = TempDir::new().unwrap();
        // Assertions in generic code are evaluated only when code is generated.
        let output = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
            .args(["--edition=2024", "--emit=llvm-bc", "--error-format=json", "-Awarnings"])
            .arg(joined("--out-dir=", folder.path()))
            .arg(joined(&format!("--extern={}=", self.name), &self.hetero))
            .arg(joined("-Ldependency=", self.hetero.parent().unwrap()))
            .arg(case)
            .env("CARGO_MANIFEST_DIR", super::FOLDER)
            .output()
            .unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        let errors: Vec<_> = stderr
            .lines()
            .filter_map(|line| serde_json::from_str::<Value>(line).ok())
            .filter(|it| it["level"] == "error" && !text(&it["message"]).starts_with("aborting"))
            .map(|it| Diagnostic::new(&it, case))
            .collect();
        assert_eq!(output.status.success(), errors.is_empty(), "{stderr}");
        errors
    }
}

impl Diagnostic {
    fn new(error: &Value, case: &Path) -> Self {
        let primary = list(&error["spans"]).iter().filter(|span| span["is_primary"] == true);
        let lines = primary.filter_map(|span| line_in(case, span)).collect();
        Self { lines, words: words(error), rendered: text(&error["rendered"]).to_owned() }
    }

    /// `None` stands for no line of the case.
    pub fn is_at(&self, line: Option<u64>) -> bool {
        line.map_or(self.lines.is_empty(), |line| self.lines.contains(&line))
    }
}

/// The line of `case` that holds `span`, or the macro call that made it.
fn line_in(case: &Path, span: &Value) -> Option<u64> {
    match Path::new(span["file_name"].as_str()?) == case {
        true => span["line_start"].as_u64(),
        false => line_in(case, &span["expansion"]["span"]),
    }
}

fn words(diagnostic: &Value) -> String {
    let labels = list(&diagnostic["spans"]).iter().map(|span| &span["label"]);
    let own = [&diagnostic["code"]["code"], &diagnostic["message"]].into_iter().chain(labels);
    let notes = list(&diagnostic["children"]).iter().map(words);
    own.map(|it| text(it).to_owned()).chain(notes).collect::<Vec<_>>().join("\n")
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
