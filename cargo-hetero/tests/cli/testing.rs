//! `test`, whose launch options reach the job of each `#[hetero::test]`.

use tempfile::TempDir;

use crate::support::{Probe, assert_says, hetero, write};

fn greetings(options: &str) -> Vec<String> {
    let line = Probe::get().hetero("test greets --env").arg("GREETING=good day");
    let mut lines = line.words(options).words("-- --nocapture").sorted_lines();
    lines.retain(|line| line.contains("good day from"));
    lines
}

#[test]
fn a_test_runs_at_its_own_sizes_or_at_the_one_given() {
    let ends = |lines: Vec<String>| -> Vec<String> {
        let mut ends: Vec<_> = lines.iter().map(|line| line[line.len() - 6..].to_owned()).collect();
        ends.sort();
        ends
    };
    assert_eq!(ends(greetings("")), ["0 of 1", "0 of 2", "1 of 2"]);
    assert_eq!(ends(greetings("-n 3 --tag-output")), ["0 of 3", "1 of 3", "2 of 3"]);
}

#[test]
fn cargos_flags_choose_the_tests() {
    let root = TempDir::new().unwrap();
    write(root.path().join("Cargo.toml"), "[workspace]\nresolver = '3'\nmembers = ['a', 'b']\n");
    for name in ["a", "b"] {
        let manifest = format!("package = {{ name = '{name}', edition = '2024' }}");
        write(root.path().join(name).join("Cargo.toml"), &manifest);
        for (file, test) in [("src/lib.rs", "lib"), ("examples/shown.rs", "example")] {
            let source = format!("#[test] fn {name}_{test}() {{}} pub fn main() {{}}");
            write(root.path().join(name).join(file), &source);
        }
    }
    for (flags, tests) in [
        ("--workspace --exclude a --lib", &["b_lib"][..]),
        ("-p a --all-targets", &["a_example", "a_lib"]),
        ("-p b --example shown", &["b_example"]),
    ] {
        let lines = hetero(&root, "test").words(flags).sorted_lines();
        let passed =
            lines.iter().filter_map(|it| it.strip_prefix("test ")?.strip_suffix(" ... ok"));
        assert_eq!(passed.collect::<Vec<_>>(), tests);
    }
}

#[test]
fn a_test_that_hangs_fails_at_the_limit_given() {
    let failed = Probe::get().hetero("test hangs --timeout 1").exits(101);
    assert_says(&failed.stdout, &["with 2 rank(s), the test ran past its limit of 1 s"]);
}
