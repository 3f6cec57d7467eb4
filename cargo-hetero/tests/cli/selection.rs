//! Which program `run` builds, and the defaults in its manifest. These projects are without
//! hetero, so they build at once and run without a launcher.

use tempfile::TempDir;

use crate::support::{Probe, assert_says, hetero, shared_target, write};

const PROGRAM: &str = r#"fn main() {
    let build = if cfg!(debug_assertions) { "debug" } else { "release" };
    let extra = if cfg!(feature = "extra") { " extra" } else { "" };
    let text = std::env::var("TEXT").unwrap_or_default();
    print!("{} {build}{extra}{text}", env!("CARGO_CRATE_NAME"));
}"#;

fn package(settings: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    write(folder.path().join("Cargo.toml"), &manifest("one", settings));
    write(folder.path().join("src/main.rs"), PROGRAM);
    folder
}

fn manifest(name: &str, settings: &str) -> String {
    format!("[package]\nname = '{name}'\nedition = '2024'\n[features]\nextra = []\n{settings}")
}

#[test]
fn cargos_flags_choose_the_program() {
    let root = package("[workspace]\nmembers = ['two']\n[profile.fast]\ninherits = 'release'\n");
    write(root.path().join("two/Cargo.toml"), &manifest("two", ""));
    for file in ["examples/shown.rs", "two/src/bin/left.rs", "two/src/bin/right.rs"] {
        write(root.path().join(file), PROGRAM);
    }
    for (flags, printed) in [
        ("", "one debug"),
        ("--release --features extra", "one release extra"),
        ("--profile fast --all-features", "one release extra"),
        ("--config profile.dev.debug-assertions=false", "one release"),
        ("--example shown", "shown debug"),
        ("-p two --bin right", "right debug"),
        ("--manifest-path two/Cargo.toml --bin left --target-dir elsewhere", "left debug"),
    ] {
        assert_eq!(hetero(&root, "run").words(flags).succeeds(), printed);
    }
    hetero(&root, "run -p two").fails_saying(&["several binaries: left, right", "--bin"]);
    hetero(&root, "run -p tow").fails_saying(&["no package `tow`", "`two`"]);
    hetero(&root, "run --example show").fails_saying(&["no example target `show`", "`shown`"]);
    assert_says(&hetero(&root, "run -n 2").exits(0).stderr, &["runs once"]);
}

#[test]
fn cargos_errors_come_through() {
    let root = package("");
    write(root.path().join("src/main.rs"), "fn main() { missing() }");
    hetero(&root, "run").fails_saying(&["cannot find function `missing`", "src/main.rs:1:13"]);
    hetero(&root, "run --manifest-path absent/Cargo.toml").fails_saying(&["absent"]);
}

#[test]
fn flags_win_over_the_manifests_defaults() {
    let root = package("[package.metadata.hetero]\nenv = { TEXT = ' by default' }\n");
    assert_eq!(hetero(&root, "run").succeeds(), "one debug by default");
    assert_eq!(hetero(&root, "run --env TEXT=!").succeeds(), "one debug!");
}

#[test]
fn a_packages_defaults_win_over_its_workspaces() {
    let shared = "hostfile = 'hosts'\ntimeout = 7\ncheck = true\nenv = { A = 1, B = 1 }";
    let root =
        package(&format!("[workspace]\nmembers = ['two']\n[workspace.metadata.hetero]\n{shared}"));
    let own = "[package.metadata.hetero]\ncheck = false\nenv = { B = 2 }";
    write(root.path().join("hosts"), "localhost");
    write(root.path().join("two/Cargo.toml"), &manifest("two", own));
    write(root.path().join("two/src/main.rs"), PROGRAM);
    let dry_run = |folder| hetero(root.path().join(folder), "run --dry-run").succeeds();
    assert_says(&dry_run(""), &["timeout 7 env A=1 B=1 HETERO_CHECK=1 /"]);
    assert_says(&dry_run("two"), &["timeout 7 env A=1 B=2 /"]);

    let test = r#"#[test] fn sees() { assert_eq!(std::env::var("A").unwrap(), "1") } fn main() {}"#;
    write(root.path().join("two/src/main.rs"), test);
    assert_says(&hetero(&root, "test --workspace").succeeds(), &["sees ... ok"]);
}

#[test]
fn a_default_host_file_lies_beside_the_manifest() {
    let (probe, root) = (Probe::get(), TempDir::new().unwrap());
    let manifest =
        crate::support::read(probe.folder.join("Cargo.toml")).replace("'probe'", "'set'");
    let defaults = "{ name = 'set', metadata.hetero = { hostfile = 'hosts', ranks = 3 },";
    write(root.path().join("Cargo.toml"), &manifest.replace("{ name = 'set',", defaults));
    write(root.path().join("hosts"), "a:2\nb:2\n");
    write(root.path().join("src/main.rs"), "fn main() {}");
    crate::support::lock_as_the_checkout(root.path());
    let dry_run = |flags| {
        let line = hetero(root.path().join("src"), "run --dry-run").words(flags);
        line.env("CARGO_TARGET_DIR", shared_target()).succeeds()
    };
    assert_says(&dry_run(""), &["-n 3", "a:2,b:1"]);
    assert_says(&dry_run("-n 4"), &["-n 4", "a:2,b:2"]);
}

#[test]
fn a_wrong_default_is_named() {
    for (setting, cause) in [
        ("rank = 2", "unknown key `rank`\nhelp: the nearest name is `ranks`"),
        ("tag_output = true", "the nearest name is `tag-output`"),
        ("ranks = 0", "expected a whole number of 1 or more"),
        ("ranks = [2]", "`ranks` must be a string or a number"),
        ("check = 'yes'", "`check` must be `true` or `false`"),
        ("env = 'A=1'", "`env` must be a table"),
        ("env = { 'A=B' = 'c' }", "`env.A=B`: a variable's name is made of"),
        ("env = { A = [1] }", "`env.A` must be a string, a number or a boolean"),
        ("env = { A = { B = 1 } }", "`env.A` must be a string, a number or a boolean"),
        (r#"env = { A = "a\u0000" }"#, "`env.A` holds a NUL"),
        (r#"device = "a\u0000""#, "`device` holds a NUL"),
    ] {
        for table in ["[package.metadata.hetero]", "[workspace.metadata.hetero]"] {
            let folder = package(&format!("{table}\n{setting}\n"));
            hetero(&folder, "run").fails_saying(&[table, cause]);
        }
    }
}
