//! The packages that a command is about, and the program among them to run.

use std::path::PathBuf;
use std::process::Stdio;

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::{Metadata, Package, Target};

use crate::cargo::{BuildFlags, Reported};

#[derive(Debug)]
pub struct Workspace {
    pub manifest: PathBuf,
    pub metadata: serde_json::Value,
    /// The packages that cargo would choose: the one named, or else the defaults for this folder.
    pub chosen: Vec<Package>,
}

pub fn workspace(flags: &BuildFlags) -> Result<Workspace> {
    let mut command = flags.workspace_command("metadata");
    command.args(["--no-deps", "--format-version=1"]).stderr(Stdio::inherit());
    let output = command.output().context("cannot run cargo")?;
    ensure!(output.status.success(), Reported);
    let Metadata {
        mut packages,
        workspace_default_members,
        workspace_root,
        workspace_metadata,
        ..
    } = serde_json::from_slice(&output.stdout).context("cannot read cargo's metadata")?;
    let manifest = workspace_root.join("Cargo.toml").into();
    let with = |chosen| Workspace { manifest, metadata: workspace_metadata, chosen };

    let Some(spec) = &flags.package else {
        packages.retain(|package| workspace_default_members.contains(&package.id));
        return Ok(with(packages));
    };
    let name = spec.split('@').next().unwrap_or_default();
    match packages.iter().position(|it| it.name == name || it.id.repr == *spec) {
        Some(index) => Ok(with(vec![packages.swap_remove(index)])),
        None => {
            let hint = hint(name, packages.iter().map(|package| package.name.as_str()));
            bail!("the workspace has no package `{spec}`{hint}")
        }
    }
}

/// The binary or example that `cargo run` would choose.
pub fn program<'a>(
    packages: &'a [Package],
    bin: Option<&str>,
    example: Option<&str>,
) -> Result<(&'a Package, &'a Target)> {
    let (kind, is_of_kind): (_, fn(&Target) -> bool) = match example {
        Some(_) => ("example", Target::is_example),
        None => ("bin", Target::is_bin),
    };
    let targets = packages.iter().flat_map(|it| it.targets.iter().map(move |target| (it, target)));
    let all: Vec<_> = targets.filter(|(_, target)| is_of_kind(target)).collect();
    let names = || all.iter().map(|(_, target)| target.name.as_str());

    let defaults: Vec<_> = packages.iter().filter_map(|it| it.default_run.as_deref()).collect();
    let name = example.or(bin).or((defaults.len() == 1).then(|| defaults[0]));
    let chosen: Vec<_> =
        all.iter().filter(|(_, target)| name.is_none_or(|name| name == target.name)).collect();
    match (chosen.as_slice(), name) {
        ([only], _) => Ok(**only),
        ([], None) => bail!("there is no binary to run\nhelp: name an example with `--example`"),
        ([], Some(name)) => bail!("there is no {kind} target `{name}`{}", hint(name, names())),
        (_, Some(name)) => bail!("several packages have a `{name}`\nhelp: choose one with `-p`"),
        (_, None) => bail!(
            "there are several binaries: {}\nhelp: choose one with `--bin`, or set `default-run`",
            names().collect::<Vec<_>>().join(", ")
        ),
    }
}

/// A line of help with the known name that is nearest to `wrong`.
pub fn hint<'a>(wrong: &str, known: impl Iterator<Item = &'a str>) -> String {
    let likeness = |name: &str| strsim::jaro_winkler(wrong, name);
    let nearest = known.max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    nearest.map(|name| format!("\nhelp: the nearest name is `{name}`")).unwrap_or_default()
}
