//! The launch options of `run` and `test`, from flags and from manifests.

mod defaults;
mod hostfile;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{Args, ValueHint};
use hetero_launch::{Launcher, Spread, oclgrind};

use crate::cargo::Built;
use crate::shell;

/// MPI counts ranks in an `int`.
pub const MOST_RANKS: usize = i32::MAX as usize;

#[derive(Debug, Default, Args)]
#[command(about = None, long_about = None, next_help_heading = "Launch options")]
pub struct LaunchFlags {
    /// Number of ranks
    #[arg(short = 'n', long, value_name = "N", value_parser = count)]
    pub ranks: Option<usize>,
    /// File with one host a line: `name`, `name:4` or `name slots=4`
    #[arg(long, value_name = "PATH")]
    hostfile: Option<PathBuf>,
    /// Ranks on each host, in place of its slots
    #[arg(long, value_name = "N", value_parser = count)]
    ranks_per_host: Option<usize>,
    /// Set a variable on every rank
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    env: Vec<(String, String)>,
    /// Start each line of output with its rank
    #[arg(long)]
    pub tag_output: bool,
    /// The `mpiexec` or `srun` to use, in place of the MPI library's own
    #[arg(long, value_name = "PROGRAM", value_hint = ValueHint::CommandName)]
    launcher: Option<PathBuf>,
    /// Device: an index, `cpu`, `gpu`, `cuda`, or a part of its name
    #[arg(long)]
    device: Option<String>,
    /// Stop a job after this many seconds
    #[arg(long, value_name = "SECONDS", value_parser = count)]
    pub timeout: Option<usize>,
    /// Turn on check mode, and run kernels under Oclgrind if it is installed
    #[arg(long)]
    pub check: bool,
}

fn count(text: &str) -> Result<usize, &'static str> {
    if text == "p" {
        return Err("write `-n` for the `-np` of `mpirun`");
    }
    let count = text.parse().ok().filter(|count| (1..=MOST_RANKS).contains(count));
    count.ok_or("expected a whole number of 1 or more")
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((variable_name(name)?.to_owned(), value.to_owned()))
}

fn variable_name(name: &str) -> Result<&str, &'static str> {
    if name.is_empty() || !name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_') {
        return Err("a variable's name is made of letters, digits and `_`");
    }
    Ok(name)
}

impl LaunchFlags {
    /// These flags, with `defaults` where they say nothing.
    pub fn or(self, defaults: Self) -> Self {
        Self {
            ranks: self.ranks.or(defaults.ranks),
            hostfile: self.hostfile.or(defaults.hostfile),
            ranks_per_host: self.ranks_per_host.or(defaults.ranks_per_host),
            env: [defaults.env, self.env].concat(),
            tag_output: self.tag_output || defaults.tag_output,
            launcher: self.launcher.or(defaults.launcher),
            device: self.device.or(defaults.device),
            timeout: self.timeout.or(defaults.timeout),
            check: self.check || defaults.check,
        }
    }

    pub fn spread(&self) -> Result<Spread> {
        let hosts = self.hostfile.as_deref().map(hostfile::read).transpose()?.unwrap_or_default();
        Ok(Spread { hosts, ranks_per_host: self.ranks_per_host })
    }

    /// `None` if what was `built` has no MPI.
    pub fn launcher(&self, built: &Built, spread: &Spread) -> Result<Option<Launcher>> {
        let Some(library) = &built.library else { return Ok(None) };
        let launcher = match &self.launcher {
            Some(program) => library.named_launcher(program),
            None if spread.is_local() => library.mpiexec(),
            None => library.launcher(),
        }?;
        if let (Some(ranks), Some(each)) = (self.ranks, self.ranks_per_host)
            && let Some(room) = spread.capacity().or(launcher.stays_here(spread).then_some(each))
            && room < ranks
        {
            bail!(
                "{ranks} ranks do not fit on {} host(s) at {each} per host\n\
                 help: name more hosts in a `--hostfile`, or raise `--ranks-per-host`",
                room / each
            );
        }
        Ok(Some(launcher))
    }

    /// The variables that what was `built` needs for these options.
    pub fn variables(&self, built: &Built) -> BTreeMap<OsString, OsString> {
        let mut variables = BTreeMap::new();
        variables.extend(self.device.iter().map(|device| ("HETERO_DEVICE".into(), device.into())));
        if self.check {
            variables.insert("HETERO_CHECK".into(), "1".into());
        }
        let device = self.device.clone().or_else(|| std::env::var("HETERO_DEVICE").ok());
        let is_cuda = device.is_some_and(|it| it.trim().eq_ignore_ascii_case("cuda"));
        if self.check && built.has_feature("opencl") && !(is_cuda && built.has_feature("cuda")) {
            match oclgrind::driver() {
                Some(driver) => {
                    shell::status("Checking", "kernels under Oclgrind");
                    variables.extend(oclgrind::variables(driver).map(|(k, v)| (k.into(), v)));
                }
                None => shell::warn("kernels are not checked, since Oclgrind is not installed"),
            }
        }
        variables.extend(self.env.iter().map(|(name, value)| (name.into(), value.into())));
        built.library.iter().for_each(|library| library.add_to_search_path(&mut variables));
        variables
    }
}

/// Open MPI refuses root for a reason, which the user should still hear.
pub fn warn_if_root() {
    if shell::is_root() {
        shell::warn("running MPI as root: a mistake in a rank can damage this system");
    }
}
