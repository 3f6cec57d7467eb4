//! `new`: names, version control, workspaces, and which hetero a project gets.

use std::fs;
use std::path::Path;

use tempfile::TempDir;
use toml_edit::DocumentMut;

use crate::support::{Line, checkout, hetero, read, write};

fn manifest(project: &Path) -> DocumentMut {
    read(project.join("Cargo.toml")).parse().unwrap()
}

fn dependency(project: &Path, key: &str) -> String {
    manifest(project)["dependencies"]["hetero"][key].as_str().unwrap().to_owned()
}

fn is_empty(folder: &TempDir) -> bool {
    folder.path().read_dir().unwrap().count() == 0
}

#[test]
fn the_default_is_hybrid_in_git_on_the_plugins_own_hetero() {
    let folder = TempDir::new().unwrap();
    hetero(&folder, "new demo").succeeds();
    let project = folder.path().join("demo");
    assert!(project.join("kernels/advance.cl").exists() && project.join(".git").exists());
    assert_eq!(
        manifest(&project)["profile"]["dev"]["package"]["*"]["incremental"].as_bool(),
        Some(false)
    );
    let runtime = checkout().join("runtime").canonicalize().unwrap();
    assert_eq!(Path::new(&dependency(&project, "path")), runtime);
}

#[test]
fn the_name_and_version_control_can_be_chosen() {
    let folder = TempDir::new().unwrap();
    hetero(&folder, "new --name solver --vcs none").arg("deep/my \"project\"").succeeds();
    let project = folder.path().join("deep/my \"project\"");
    assert_eq!(manifest(&project)["package"]["name"].as_str(), Some("solver"));
    assert!(!project.join(".git").exists());
}

#[test]
fn another_hetero_can_be_chosen() {
    let folder = TempDir::new().unwrap();
    let fork = folder.path().canonicalize().unwrap().join("a \"fork\"");
    write(fork.join("runtime/Cargo.toml"), "[package]\nname = 'hetero'\n");
    hetero(&folder, "new a --hetero-path").arg("a \"fork\"").succeeds();
    assert_eq!(Path::new(&dependency(&folder.path().join("a"), "path")), fork.join("runtime"));

    hetero(&folder, "new b --hetero-git file:///src/hetero#abc123").succeeds();
    let source = ["git", "rev"].map(|key| dependency(&folder.path().join("b"), key));
    assert_eq!(source, ["file:///src/hetero", "abc123"]);

    hetero(&folder, "new c --hetero-path b").fails_saying(&["`b` is not a checkout of hetero"]);
}

#[test]
fn a_plugin_installed_from_git_passes_on_its_revision() {
    let root = TempDir::new().unwrap();
    let package = "cargo-hetero 0.1.0 (git+file:///src/hetero?branch=main#abc123)";
    write(root.path().join(".crates.toml"), &format!("[v1]\n'{package}' = ['cargo-hetero']\n"));
    fs::create_dir(root.path().join("bin")).unwrap();
    Line::new("cp", &root).arg(env!("CARGO_BIN_EXE_cargo-hetero")).arg("bin").succeeds();

    Line::new(root.path().join("bin/cargo-hetero"), &root).words("new demo").succeeds();
    let source = ["git", "rev"].map(|key| dependency(&root.path().join("demo"), key));
    assert_eq!(source, ["file:///src/hetero", "abc123"]);
}

#[test]
fn nothing_is_overwritten() {
    let folder = TempDir::new().unwrap();
    write(folder.path().join("demo/src/main.rs"), "mine");
    hetero(&folder, "new demo").fails_saying(&["`demo` already exists"]);
    hetero(&folder, "new absent/../demo").fails_saying(&["leads back out"]);
    assert_eq!(read(folder.path().join("demo/src/main.rs")), "mine");
}

#[test]
fn a_bad_name_leaves_nothing_behind() {
    let folder = TempDir::new().unwrap();
    for (path, cause) in [("a/b/2fast", "digit"), ("fn", "keyword"), ("a/hetero", "clash")] {
        hetero(&folder, "new").arg(path).fails_saying(&[cause]);
        assert!(is_empty(&folder), "{path}");
    }
    assert!(hetero(&folder, "new a -t hybird").exits(1).stderr.contains("'hybrid'"));
    assert!(is_empty(&folder));
}

#[test]
fn an_enclosing_workspace_gains_a_member_unless_the_project_fails() {
    let root = TempDir::new().unwrap();
    let before = "[workspace]\nresolver = '3'\nmembers = []\n";
    write(root.path().join("Cargo.toml"), before);
    hetero(&root, "new hetero").fails_saying(&["clash"]);
    assert_eq!(read(root.path().join("Cargo.toml")), before);

    hetero(&root, "new demo").succeeds();
    assert_eq!(manifest(root.path())["workspace"]["members"][0].as_str(), Some("demo"));
    assert!(!manifest(&root.path().join("demo")).contains_key("profile"));
}
