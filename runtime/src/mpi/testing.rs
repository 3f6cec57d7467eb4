//! What `#[hetero::test]` runs: the test executable again, on real ranks, for the one test.

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::time::Duration;
use std::{env, process};

use super::{Comm, Outcome};
use crate::launcher::{Library, TestOptions, oclgrind};
use crate::{Result, settings};

/// Holds the name of the test that a process is a rank of.
const RANK_OF: &str = "HETERO_TEST";
/// Each rank prints this last, which shows that the test's name selected it.
const DONE: &str = "hetero: rank passed";

/// The sizes of job to run a test at.
#[diagnostic::on_unimplemented(
    message = "`ranks` must be a number, `a..=b` or an array of numbers"
)]
pub trait Ranks {
    /// The numbers of ranks.
    fn sizes(self) -> Vec<usize>;
}

impl Ranks for usize {
    fn sizes(self) -> Vec<usize> {
        vec![self]
    }
}

impl Ranks for RangeInclusive<usize> {
    fn sizes(self) -> Vec<usize> {
        self.collect()
    }
}

impl<const N: usize> Ranks for [usize; N] {
    fn sizes(self) -> Vec<usize> {
        self.to_vec()
    }
}

/// Runs `body` as the test at `path`, which starts with the crate's name.
#[track_caller]
pub fn test<R: Outcome>(path: &str, ranks: impl Ranks, seconds: u64, body: fn(&Comm) -> R) {
    let name = path.split_once("::").map_or(path, |(_, name)| name);
    if env::var_os(RANK_OF).is_some_and(|test| test == name) {
        super::run(body);
        println!("\n{DONE}");
        // The harness must not judge this process, or `should_panic` would fail it for passing.
        process::exit(0);
    }
    let options = TestOptions::inherited().unwrap_or_else(|error| panic!("{error}"));
    let mut sizes = ranks.sizes();
    assert!(!sizes.is_empty() && !sizes.contains(&0), "a test needs at least one rank");
    // A test that runs at several sizes is taken to run at any.
    if let (Some(size), 2..) = (options.ranks, sizes.len()) {
        sizes = vec![size];
    }
    let seconds = options.timeout.unwrap_or(seconds);
    for size in sizes {
        let outcome = launch(name, size, seconds, &options);
        if let Some(failure) = outcome.unwrap_or_else(|it| Some(it.to_string())) {
            panic!("with {size} rank(s), {failure}");
        }
    }
}

/// Says how the test failed, if it did.
fn launch(name: &str, ranks: usize, seconds: u64, options: &TestOptions) -> Result<Option<String>> {
    let program = env::current_exe().map_err(|it| crate::error::error!(System, "{it}"))?;
    let mut job = options.job(program, ranks);
    job.arguments =
        [name, "--exact", "--nocapture", "--include-ignored"].map(OsString::from).into();
    job.env.insert(RANK_OF.into(), name.into());
    let check = settings::text("HETERO_CHECK").unwrap_or("1".into());
    job.env.insert("HETERO_CHECK".into(), check.into());

    let library = Library::linked();
    let launcher = match &options.launcher {
        Some(program) => library.named_launcher(program)?,
        None => library.launcher()?,
    };
    let finished = job.capture(&launcher, Duration::from_secs(seconds))?;
    let is_ours = |line: &&str| line.ends_with(DONE);
    let (done, printed): (Vec<_>, Vec<_>) = finished.stdout.lines().partition(is_ours);
    let is_harness = |line: &&str| line.is_empty() || line.ends_with("running 1 test");
    printed.iter().filter(|line| !is_harness(line)).for_each(|line| println!("{line}"));

    let stderr = &finished.stderr;
    Ok(match finished.code {
        None => Some(format!("the test ran past its limit of {seconds} s:\n{stderr}")),
        Some(0) if oclgrind::is_report(stderr) => {
            Some(format!("Oclgrind found a fault in a kernel:\n{stderr}"))
        }
        Some(0) if done.len() == ranks => {
            eprint!("{stderr}");
            None
        }
        Some(0) => Some(format!("only {} finished the test:\n{stderr}", done.len())),
        Some(code) => Some(format!("the job failed with code {code}:\n{stderr}")),
    })
}
