//! Launch options in the `metadata.hetero` of manifests. The keys are the flags, and are parsed as such.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use cargo_metadata::Package;
use clap::{Args, FromArgMatches};
use serde_json::Value;

use super::{LaunchFlags, variable_name};
use crate::project::{self, Workspace};

impl LaunchFlags {
    /// Those of `package`, and those of its workspace where it says nothing.
    pub fn defaults(workspace: &Workspace, package: Option<&Package>) -> Result<Self> {
        let mut shared = read("workspace", &workspace.metadata, &workspace.manifest)?;
        let Some(package) = package else { return Ok(shared) };
        let own = read("package", &package.metadata, package.manifest_path.as_std_path())?;
        // No flag turns a switch off, but a package can.
        shared.check &= package.metadata["hetero"]["check"] != false;
        shared.tag_output &= package.metadata["hetero"]["tag-output"] != false;
        Ok(own.or(shared))
    }
}

fn read(section: &str, metadata: &Value, manifest: &Path) -> Result<LaunchFlags> {
    let Some(table) = metadata.get("hetero") else { return Ok(LaunchFlags::default()) };
    let mut defaults = parse(table)
        .with_context(|| format!("in `[{section}.metadata.hetero]` of `{}`", manifest.display()))?;
    let beside_manifest = |path: PathBuf| manifest.with_file_name(path);
    defaults.hostfile = defaults.hostfile.map(beside_manifest);
    // A bare name is looked up on the `PATH`.
    let is_path = |program: &mut PathBuf| program.components().count() > 1;
    let launcher = defaults.launcher.take_if(is_path).map(beside_manifest);
    Ok(LaunchFlags { launcher: launcher.or(defaults.launcher), ..defaults })
}

fn parse(table: &Value) -> Result<LaunchFlags> {
    let parser = LaunchFlags::augment_args(clap::Command::new("").no_binary_name(true));
    let keys = || parser.get_arguments().filter_map(clap::Arg::get_long);
    let mut flags = Vec::new();
    for (key, value) in table.as_object().context("it must be a table")? {
        let Some(flag) = parser.get_arguments().find(|flag| flag.get_long() == Some(key)) else {
            bail!("unknown key `{key}`{}", project::hint(key, keys()));
        };
        match (value, flag.get_action().takes_values()) {
            (Value::Object(variables), _) if key == "env" => {
                for (name, value) in variables {
                    flags.push(env_flag(name, value)?);
                }
            }
            _ if key == "env" => bail!("`env` must be a table of variables"),
            (Value::Bool(is_on), false) => flags.extend(is_on.then(|| format!("--{key}"))),
            (Value::String(_) | Value::Number(_), true) => {
                flags.push(format!("--{key}={}", text(key, value)?));
            }
            (_, false) => bail!("`{key}` must be `true` or `false`, not {value}"),
            (_, true) => bail!("`{key}` must be a string or a number, not {value}"),
        }
    }
    let matches = parser.try_get_matches_from(flags).map_err(|error| {
        let error = error.to_string();
        anyhow!("{}", error.lines().next().unwrap_or_default().trim_start_matches("error: "))
    })?;
    Ok(LaunchFlags::from_arg_matches(&matches)?)
}

fn env_flag(name: &str, value: &Value) -> Result<String> {
    let key = format!("env.{}", name.escape_debug());
    variable_name(name).map_err(|cause| anyhow!("`{key}`: {cause}"))?;
    ensure!(
        !value.is_array() && !value.is_object(),
        "`{key}` must be a string, a number or a boolean, not {value}"
    );
    Ok(format!("--env={name}={}", text(&key, value)?))
}

fn text(key: &str, value: &Value) -> Result<String> {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    ensure!(!text.contains('\0'), "`{key}` holds a NUL, which no program can be given");
    Ok(text)
}
