//! Every template is generated, linted, tested and run.

use std::path::Path;

use tempfile::TempDir;

use crate::support::{
    Line, assert_says, checkout, emulated, hetero, lock_as_the_checkout, read, shared_target,
};

/// `absent` is the crate that the template promises to do without.
fn try_out(template: &str, ranks: &[usize], absent: Option<&str>) -> TempDir {
    let hetero = |folder: &Path, words: &str| {
        if template == "cuda" { emulated(folder, words) } else { hetero(folder, words) }
    };
    let (parent, name) = (TempDir::new().unwrap(), format!("my-{template}"));
    hetero(parent.path(), &format!("new {name} --template {template}")).succeeds();
    let project = parent.path().join(&name);
    assert!(read(project.join("README.md")).starts_with(&format!("# {name}\n")));
    assert_eq!(read(project.join(".gitignore")), "/target\n");

    lock_as_the_checkout(&project);
    let shared = |line: Line| line.env("CARGO_TARGET_DIR", shared_target());
    let cargo = |words| shared(Line::new(env!("CARGO"), &project).words(words));
    cargo("fmt --check").succeeds();
    cargo("clippy --all-targets -- -D warnings").succeeds();
    assert_says(&shared(hetero(&project, "test")).succeeds(), &["ok. 1 passed"]);
    for ranks in ranks {
        let run = shared(hetero(&project, &format!("run -n {ranks}")));
        let printed =
            if absent == Some("mpi") { run.env("MPICC", "absent") } else { run }.succeeds();
        assert!(printed.starts_with("checked: ") && printed.lines().count() == 1, "{printed}");
        assert!(
            absent == Some("mpi") || printed.contains(&format!(" {ranks} rank(s)")),
            "{printed}"
        );
    }
    if let Some(absent) = absent {
        assert!(!read(project.join("Cargo.lock")).contains(&format!("name = \"{absent}\"")));
    }
    parent
}

#[test]
fn hybrid() {
    try_out("hybrid", &[1, 2, 4], None);
}

#[test]
fn heat() {
    // Each run goes on from the checkpoint of the one before.
    let parent = try_out("heat", &[1, 3, 4], None);
    let project = parent.path().join("my-heat");
    assert!(read(project.join("src/main.rs")).lines().count() < 80);
    let printed = hetero(&project, "run -n 2").env("CARGO_TARGET_DIR", shared_target()).succeeds();
    assert_says(&printed, &["after 400 steps"]);
}

#[test]
fn mpi() {
    try_out("mpi", &[3], Some("opencl3"));
}

#[test]
fn vectors() {
    try_out("vectors", &[1], Some("mpi"));
}

#[test]
fn pipes() {
    try_out("pipes", &[1], Some("mpi"));
}

/// The emulator puts a toolkit's headers on `CPATH`, as a cluster's modules do.
#[test]
fn cuda() {
    let parent = try_out("cuda", &[1], Some("mpi"));
    let run = hetero(parent.path().join("my-cuda"), "run --quiet").env("CUDA_VISIBLE_DEVICES", "");
    let message = run.env("CARGO_TARGET_DIR", shared_target()).exits(1).stderr;
    assert!(message.contains("CUDA driver") && message.lines().count() == 2, "{message}");
}

#[test]
fn the_list_has_every_template() {
    let list = hetero("/", "new --list").succeeds();
    let names: Vec<_> = list.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(names, ["hybrid", "heat", "mpi", "vectors", "pipes", "cuda"]);
    assert_eq!(checkout().join("templates").read_dir().unwrap().count(), names.len());
}

#[test]
fn the_published_crate_holds_the_templates() {
    let cargo = Line::new(env!("CARGO"), checkout());
    let files = cargo.words("package --list --allow-dirty --package cargo-hetero").succeeds();
    assert_says(&files, &["templates/hybrid/src/main.rs", "templates/hybrid/kernels/advance.cl"]);
}
