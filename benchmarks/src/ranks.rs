//! Lets `cargo run` start a benchmark that needs several ranks.

use std::error::Error;
use std::{env, process};

use hetero::__private::linked_library;
use hetero_launch::Job;

const IS_RANK: &str = "HETERO_BENCHMARK_RANK";

/// Runs this program again on `ranks` ranks of this host, and returns only in those.
pub fn become_ranks(ranks: usize) -> Result<(), Box<dyn Error>> {
    if env::var_os(IS_RANK).is_some() {
        return Ok(());
    }
    if cfg!(debug_assertions) {
        eprintln!("warning: figures mean nothing without `--release`");
    }
    let mut command =
        Job::new(env::current_exe()?, ranks).command(&linked_library().launcher()?)?;
    let status = command.args(env::args_os().skip(1)).env(IS_RANK, "1").status()?;
    process::exit(status.code().unwrap_or(1))
}
