//! How the options of `cargo hetero test` reach each `#[hetero::test]`, through cargo.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::io::{Error, Result};
use std::path::PathBuf;
use std::process::Command;

use crate::{Host, Job, Spread, setting};

const RANKS: &str = "HETERO_TEST_RANKS";
const TIMEOUT: &str = "HETERO_TEST_TIMEOUT";
const LAUNCHER: &str = "HETERO_TEST_LAUNCHER";
const HOSTS: &str = "HETERO_TEST_HOSTS";
const RANKS_PER_HOST: &str = "HETERO_TEST_RANKS_PER_HOST";
const TAG_OUTPUT: &str = "HETERO_TEST_TAG_OUTPUT";
/// The names of the variables for the ranks, joined by the one character that no name has.
const NAMES: &str = "HETERO_TEST_VARIABLES";

/// What the user asks of every job of a test run.
#[derive(Debug, Default)]
pub struct TestOptions {
    /// The one size for tests that list several.
    pub ranks: Option<usize>,
    /// Seconds for each job, in place of the test's own limit.
    pub timeout: Option<u64>,
    /// The launcher, in place of the library's own.
    pub launcher: Option<PathBuf>,
    /// Where the ranks go.
    pub spread: Spread,
    /// Whether each line of output starts with its rank.
    pub tag_output: bool,
    /// Variables for every test and every rank.
    pub env: BTreeMap<OsString, OsString>,
}

impl TestOptions {
    /// Hands the options to the tests that `command` will start.
    pub fn export(&self, command: &mut Command) {
        let names: Vec<_> = self.env.keys().map(|name| name.to_string_lossy()).collect();
        let texts = [
            (RANKS, self.ranks.map(|it| it.to_string())),
            (TIMEOUT, self.timeout.map(|it| it.to_string())),
            (HOSTS, Some(Host::join(&self.spread.hosts))),
            (RANKS_PER_HOST, self.spread.ranks_per_host.map(|it| it.to_string())),
            (TAG_OUTPUT, self.tag_output.then(|| "1".to_owned())),
            (NAMES, Some(names.join("="))),
        ];
        let is_given =
            |(name, text): (_, Option<String>)| Some((name, text.filter(|it| !it.is_empty())?));
        command.envs(&self.env).envs(texts.into_iter().filter_map(is_given));
        command.envs(self.launcher.iter().map(|program| (LAUNCHER, program)));
    }

    /// The options that this process was handed. Under plain `cargo test` there are none.
    pub fn inherited() -> Result<Self> {
        let count = |text: &str| text.parse().ok().filter(|&count: &usize| count > 0);
        let names = setting(NAMES).unwrap_or_default();
        let with_value = |name: &str| Some((name.into(), env::var_os(name)?));
        Ok(Self {
            ranks: read(RANKS, count)?,
            timeout: read(TIMEOUT, |text| text.parse().ok())?,
            launcher: env::var_os(LAUNCHER).map(PathBuf::from),
            spread: Spread {
                hosts: read(HOSTS, Host::split)?.unwrap_or_default(),
                ranks_per_host: read(RANKS_PER_HOST, count)?,
            },
            tag_output: setting(TAG_OUTPUT).is_some(),
            env: names.split_terminator('=').filter_map(with_value).collect(),
        })
    }

    /// A job with these options.
    pub fn job(&self, program: PathBuf, ranks: usize) -> Job {
        let (spread, env) = (self.spread.clone(), self.env.clone());
        Job { spread, env, tag_output: self.tag_output, ..Job::new(program, ranks) }
    }
}

fn read<T>(variable: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>> {
    let parse = |text: String| {
        parse(&text).ok_or_else(|| Error::other(format!("{variable} cannot be `{text}`")))
    };
    setting(variable).map(parse).transpose()
}
