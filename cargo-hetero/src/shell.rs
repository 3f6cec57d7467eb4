//! Status lines, warnings and errors, as cargo prints them.

use std::ffi::OsStr;
use std::fmt::Display;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::process::Command;
use std::sync::OnceLock;
use std::{env, iter};

use anstream::ColorChoice;
use clap::ValueEnum;
use clap_cargo::style::{ERROR, HEADER, WARN};

static OUTPUT: OnceLock<Output> = OnceLock::new();

#[derive(Clone, Copy, Debug, Default, clap::Args)]
#[command(about = None, long_about = None, next_help_heading = "Output")]
pub struct Output {
    /// Print the commands that are run
    #[arg(short, long, global = true, action = clap::ArgAction::Count)]
    verbose: u8,
    /// Print no status lines
    #[arg(short, long, global = true, conflicts_with = "verbose")]
    quiet: bool,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN")]
    color: Option<clap::ColorChoice>,
}

impl Output {
    pub fn install(self) {
        let configured = || ValueEnum::from_str(&env::var("CARGO_TERM_COLOR").ok()?, true).ok();
        match self.color.or_else(configured) {
            Some(clap::ColorChoice::Always) => ColorChoice::Always.write_global(),
            Some(clap::ColorChoice::Never) => ColorChoice::Never.write_global(),
            _ => {}
        }
        OUTPUT.get_or_init(|| self);
    }

    fn get() -> Self {
        OUTPUT.get().copied().unwrap_or_default()
    }
}

/// The same choices, for a cargo command.
pub fn cargo_flags() -> impl Iterator<Item = String> {
    let Output { verbose, quiet, color } = Output::get();
    let flags = iter::repeat_n("--verbose", verbose.into()).chain(quiet.then_some("--quiet"));
    flags.map(str::to_owned).chain(color.map(|when| format!("--color={when}")))
}

pub fn is_verbose() -> bool {
    Output::get().verbose > 0
}

pub fn status(verb: &str, message: impl Display) {
    if !Output::get().quiet {
        line(format_args!("{HEADER}{verb:>12}{HEADER:#} {message}"));
    }
}

pub fn warn(message: impl Display) {
    if !Output::get().quiet {
        line(format_args!("{WARN}warning{WARN:#}: {message}"));
    }
}

pub fn error(message: impl Display) {
    line(format_args!("{ERROR}error{ERROR:#}: {message}"));
}

fn line(text: impl Display) {
    // A closed standard error is no reason to abandon a job.
    let _ = writeln!(anstream::stderr(), "{text}");
}

/// `command` with its variables, as a POSIX shell would read it.
pub fn quoted(command: &Command) -> Vec<u8> {
    let assignment =
        |(name, value): (&OsStr, Option<&OsStr>)| Some([quote(name), quote(value?)].join(&b'='));
    let mut words: Vec<_> = command.get_envs().filter_map(assignment).collect();
    if !words.is_empty() {
        words.insert(0, b"env".to_vec());
    }
    words.extend(iter::once(command.get_program()).chain(command.get_args()).map(quote));
    words.join(&b' ')
}

/// [`quoted`], for a message.
pub fn display(command: &Command) -> String {
    String::from_utf8_lossy(&quoted(command)).into_owned()
}

fn quote(word: &OsStr) -> Vec<u8> {
    // Only a NUL is refused, and no command line holds one.
    shlex::bytes::try_quote(word.as_bytes()).unwrap_or_default().into_owned()
}

pub fn is_root() -> bool {
    // SAFETY: it takes nothing and cannot fail.
    unsafe { libc::geteuid() == 0 }
}
