//! The jobs of a `#[hetero::test]`, whose ranks are the test executable again.

mod options;

use std::ffi::OsString;
use std::io::{Error, Result};
use std::ops::RangeInclusive;
use std::time::Duration;
use std::{env, process};

pub use options::TestOptions;

use crate::{Ending, Library, oclgrind, setting};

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

/// One test of this executable.
#[derive(Clone, Copy, Debug)]
pub struct Test<'a> {
    name: &'a str,
}

impl<'a> Test<'a> {
    /// `path` starts with the crate's name.
    pub fn at(path: &'a str) -> Self {
        Self { name: path.split_once("::").map_or(path, |(_, name)| name) }
    }

    /// Whether this process is a rank of one of its jobs.
    pub fn has_this_rank(self) -> bool {
        env::var_os(RANK_OF).is_some_and(|test| test == self.name)
    }

    /// Ends the process before the harness can judge it: `should_panic` would fail it for passing.
    pub fn pass_this_rank(self) -> ! {
        println!("\n{DONE}");
        process::exit(0)
    }

    /// Runs a job of each size for at most `seconds`, unless `cargo hetero test` says otherwise.
    pub fn launch(self, library: &Library, mut sizes: Vec<usize>, seconds: u64) -> Result<()> {
        let options = TestOptions::inherited()?;
        if sizes.is_empty() || sizes.contains(&0) {
            return Err(Error::other("a test needs at least one rank"));
        }
        // A test that runs at several sizes is taken to run at any.
        if let (Some(size), 2..) = (options.ranks, sizes.len()) {
            sizes = vec![size];
        }
        let seconds = options.timeout.unwrap_or(seconds);
        sizes.into_iter().try_for_each(|size| {
            self.run_job(library, size, seconds, &options)
                .map_err(|failure| Error::other(format!("with {size} rank(s), {failure}")))
        })
    }

    fn run_job(
        self,
        library: &Library,
        ranks: usize,
        seconds: u64,
        options: &TestOptions,
    ) -> Result<()> {
        let mut job = options.job(env::current_exe()?, ranks);
        job.arguments =
            [self.name, "--exact", "--nocapture", "--include-ignored"].map(OsString::from).into();
        job.env.insert(RANK_OF.into(), self.name.into());
        job.env.insert("HETERO_CHECK".into(), setting("HETERO_CHECK").unwrap_or("1".into()).into());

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
        let failure = match finished.ending {
            Ending::Stopped => format!("the test ran past its limit of {seconds} s"),
            Ending::Exited(0) if oclgrind::is_report(stderr) => {
                "Oclgrind found a fault in a kernel".into()
            }
            Ending::Exited(0) if done.len() == ranks => {
                eprint!("{stderr}");
                return Ok(());
            }
            Ending::Exited(0) => format!("only {} finished the test", done.len()),
            Ending::Exited(code) => format!("the job failed with code {code}"),
            killed => format!("`{}` {killed}", launcher.program.display()),
        };
        Err(Error::other(format!("{failure}:\n{stderr}")))
    }
}
