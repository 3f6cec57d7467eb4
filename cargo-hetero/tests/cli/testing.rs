//! `test`, whose launch options reach the job of each `#[hetero::test]`.

use crate::support::{Probe, assert_says};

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
fn a_test_that_hangs_fails_at_the_limit_given() {
    let failed = Probe::get().hetero("test hangs --timeout 1").exits(101);
    assert_says(&failed.stdout, &["with 2 rank(s), the test ran past its limit of 1 s"]);
}
