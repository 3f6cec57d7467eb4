//! Child processes: waiting for them, collecting their output, and stopping them.

mod capture;
mod supervise;

use std::process::{Command, Stdio};

pub use capture::{Captured, capture};
pub use supervise::{Ending, kill_descendants, supervise};

/// All that a program prints in answer to a question such as `--version`.
pub(crate) fn answer(command: &mut Command) -> std::io::Result<String> {
    let output = command.stdin(Stdio::null()).output()?;
    Ok(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}
