//! Other programs that a benchmark needs.

use std::process::{Command, Stdio};

/// Runs `command` quietly, and panics with its messages if it fails.
pub fn run(command: &mut Command) {
    let output = command.stdin(Stdio::null()).output().expect("the program exists");
    assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
}
