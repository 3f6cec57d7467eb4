//! The launch options of `run` and `test`, from flags and from `[package.metadata.hetero]`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use cargo_metadata::Package;
use clap::{Args, FromArgMatches, ValueHint};
use hetero_launch::{Launcher, Library, Spread, oclgrind};
use serde_json::Value;

use crate::cargo::Built;
use crate::{hostfile, project, shell};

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
    /// OpenCL device: an index, `cpu`, `gpu`, or a part of its name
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
    // MPI counts ranks in an `int`.
    let count = text.parse().ok().filter(|&count: &i32| count > 0);
    count.map(|count| count as usize).ok_or("expected a whole number of 1 or more")
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    if name.is_empty() || !name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_') {
        return Err("a variable's name is made of letters, digits and `_`");
    }
    Ok((name.to_owned(), value.to_owned()))
}

impl LaunchFlags {
    /// The defaults in a package's manifest. Its keys are the flags, and are parsed as such.
    pub fn of(package: &Package) -> Result<Self> {
        let manifest = &package.manifest_path;
        let Some(table) = package.metadata.get("hetero") else { return Ok(Self::default()) };
        let mut defaults = Self::from_table(table)
            .with_context(|| format!("in `[package.metadata.hetero]` of `{manifest}`"))?;
        let beside_manifest = |path: PathBuf| manifest.as_std_path().with_file_name(path);
        defaults.hostfile = defaults.hostfile.map(beside_manifest);
        // A bare name is looked up on the `PATH`.
        let is_path = |program: &mut PathBuf| program.components().count() > 1;
        let launcher = defaults.launcher.take_if(is_path).map(beside_manifest);
        Ok(Self { launcher: launcher.or(defaults.launcher), ..defaults })
    }

    fn from_table(table: &Value) -> Result<Self> {
        let parser = Self::augment_args(clap::Command::new("").no_binary_name(true));
        let keys = || parser.get_arguments().filter_map(clap::Arg::get_long);
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let mut flags = Vec::new();
        for (key, value) in table.as_object().context("it must be a table")? {
            let Some(flag) = parser.get_arguments().find(|flag| flag.get_long() == Some(key))
            else {
                bail!("unknown key `{key}`{}", project::hint(key, keys()));
            };
            match (value, flag.get_action().takes_values()) {
                (Value::Object(variables), _) if key == "env" => flags.extend(
                    variables.iter().map(|(name, it)| format!("--env={name}={}", text(it))),
                ),
                _ if key == "env" => bail!("`env` must be a table of variables"),
                (Value::Bool(is_on), false) => flags.extend(is_on.then(|| format!("--{key}"))),
                (Value::String(_) | Value::Number(_), true) => {
                    flags.push(format!("--{key}={}", text(value)));
                }
                (_, false) => bail!("`{key}` must be `true` or `false`, not {value}"),
                (_, true) => bail!("`{key}` must be a string or a number, not {value}"),
            }
        }
        let matches = parser.try_get_matches_from(flags).map_err(|error| {
            let error = error.to_string();
            anyhow!("{}", error.lines().next().unwrap_or_default().trim_start_matches("error: "))
        })?;
        Ok(Self::from_arg_matches(&matches)?)
    }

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
        let spread = Spread { hosts, ranks_per_host: self.ranks_per_host };
        if let (Some(ranks), Some(each)) = (self.ranks, self.ranks_per_host)
            && let Some(room) = spread.capacity().filter(|&room| room < ranks)
        {
            bail!(
                "{ranks} ranks do not fit on {} host(s) at {each} per host\n\
                 help: name more hosts in a `--hostfile`, or raise `--ranks-per-host`",
                room / each
            );
        }
        Ok(spread)
    }

    /// `None` if what was `built` has no MPI.
    pub fn launcher(&self, built: &Built, spread: &Spread) -> Result<Option<Launcher>> {
        let of = |library: &Library| match &self.launcher {
            Some(program) => library.named_launcher(program),
            None if spread.is_local() => library.mpiexec(),
            None => library.launcher(),
        };
        Ok(built.library.as_ref().map(of).transpose()?)
    }

    /// The variables that what was `built` needs for these options.
    pub fn variables(&self, built: &Built) -> BTreeMap<OsString, OsString> {
        let mut variables = BTreeMap::new();
        variables.extend(self.device.iter().map(|device| ("HETERO_DEVICE".into(), device.into())));
        if self.check {
            variables.insert("HETERO_CHECK".into(), "1".into());
        }
        if self.check && built.has_opencl() {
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
