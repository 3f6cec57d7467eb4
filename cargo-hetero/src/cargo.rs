//! Building with cargo, against the MPI library that is selected now.

use std::io::BufReader;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fmt};

use anyhow::{Context, Result, ensure};
use cargo_metadata::{Artifact, BuildScript, Message};
use hetero_launch::Library;

use crate::selected_mpi::{Search, SelectedMpi};
use crate::shell;

/// The error of a cargo command, which has explained itself already.
#[derive(Debug)]
pub struct Reported;

impl fmt::Display for Reported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("cargo failed")
    }
}

#[derive(Debug, clap::Args)]
#[command(about = None, long_about = None, next_help_heading = "Build options")]
pub struct BuildFlags {
    /// Package to build
    #[arg(short, long, value_name = "SPEC")]
    pub package: Option<String>,
    /// Build with optimizations
    #[arg(short, long, conflicts_with = "profile")]
    release: bool,
    /// Build with the given profile
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    #[command(flatten)]
    features: clap_cargo::Features,
    /// Build for the target triple
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// Directory for all generated artifacts
    #[arg(long, value_name = "DIRECTORY")]
    target_dir: Option<PathBuf>,
    /// Number of parallel build jobs
    #[arg(short, long, value_name = "N", allow_negative_numbers = true)]
    jobs: Option<String>,
    /// Path to Cargo.toml
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// Override a value of cargo's configuration
    #[arg(long, value_name = "KEY=VALUE|PATH")]
    config: Vec<String>,
    /// Assert that Cargo.lock will remain unchanged
    #[arg(long)]
    locked: bool,
    /// Run without accessing the network
    #[arg(long)]
    offline: bool,
    /// Equivalent to both --locked and --offline
    #[arg(long)]
    frozen: bool,
}

/// What a build made.
#[derive(Debug, Default)]
pub struct Built {
    pub artifacts: Vec<Artifact>,
    /// `None` without hetero's `mpi` feature.
    pub library: Option<Library>,
    /// The build script of `mpi-sys`, which says what is really linked.
    bindings: Option<BuildScript>,
}

/// The cargo that started this plugin, about to run `verb`.
pub fn command(verb: &str) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    command.arg(verb).args(shell::cargo_flags());
    command
}

pub fn run(command: &mut Command) -> Result<()> {
    ensure!(command.status().context("cannot run cargo")?.success(), Reported);
    Ok(())
}

/// The flags of those that are on.
pub fn switches<const N: usize>(all: [(&str, bool); N]) -> impl Iterator<Item = String> {
    all.into_iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| flag.to_owned())
}

/// The flag once for each value.
pub fn valued<'a>(
    flag: &'a str,
    values: impl IntoIterator<Item = &'a String>,
) -> impl Iterator<Item = String> {
    values.into_iter().map(move |value| format!("{flag}={value}"))
}

impl BuildFlags {
    /// With the flags that say which workspace is meant.
    pub fn workspace_command(&self, verb: &str) -> Command {
        let mut command = command(verb);
        if let Some(path) = &self.manifest_path {
            command.arg("--manifest-path").arg(path);
        }
        command.args(valued("--config", &self.config));
        let Self { locked, offline, frozen, .. } = *self;
        command.args(switches([
            ("--locked", locked),
            ("--offline", offline),
            ("--frozen", frozen),
        ]));
        command
    }

    /// With the flags that say where the output lies, too.
    fn output_command(&self, verb: &str) -> Command {
        let mut command = self.workspace_command(verb);
        command.args(switches([("--release", self.release)]));
        command.args(valued("--profile", &self.profile)).args(valued("--target", &self.target));
        if let Some(path) = &self.target_dir {
            command.arg("--target-dir").arg(path);
        }
        command
    }

    /// With all flags.
    pub fn command(&self, verb: &str) -> Command {
        let mut command = self.output_command(verb);
        command.args(valued("--package", &self.package)).args(valued("--jobs", &self.jobs));
        command.args(valued("--features", &self.features.features)).args(switches([
            ("--all-features", self.features.all_features),
            ("--no-default-features", self.features.no_default_features),
        ]));
        command
    }

    /// Runs `cargo VERB ARGUMENTS`. `mpi-sys` never notices that another MPI library has been
    /// selected, so if one has, it is cleaned away and the build is done again.
    pub fn build(&self, verb: &str, arguments: &[String]) -> Result<Built> {
        let search = Search::start()?;
        let (mut built, mut succeeded) = self.build_once(verb, arguments)?;
        if let Some(selected) = search.finish()
            && built.is_linked_to_other_than(&selected)
        {
            shell::status("Relinking", "because another MPI library has been selected");
            run(self.output_command("clean").args(["--package=mpi-sys", "--package=hetero"]))?;
            (built, succeeded) = self.build_once(verb, arguments)?;
        }
        ensure!(succeeded, Reported);
        Ok(built)
    }

    fn build_once(&self, verb: &str, arguments: &[String]) -> Result<(Built, bool)> {
        let mut command = self.command(verb);
        command.args(arguments).arg("--message-format=json-render-diagnostics");
        // Standard input is the job's.
        command.env("HETERO_RELINKS", "1").stdin(Stdio::null()).stdout(Stdio::piped());
        let mut cargo = command.spawn().context("cannot run cargo")?;
        let mut built = Built::default();
        let messages = cargo.stdout.take().map(BufReader::new).into_iter();
        for message in messages.flat_map(Message::parse_stream) {
            match message.context("cannot read cargo's messages")? {
                Message::CompilerArtifact(artifact) => built.artifacts.push(artifact),
                Message::BuildScriptExecuted(script) => built.note(script),
                Message::TextLine(line) => eprintln!("{line}"),
                _ => {}
            }
        }
        Ok((built, cargo.wait()?.success()))
    }
}

impl Built {
    pub fn has_feature(&self, name: &str) -> bool {
        let mut hetero = self.artifacts.iter().filter(|it| it.target.name == "hetero");
        hetero.any(|it| it.features.iter().any(|feature| feature == name))
    }

    fn note(&mut self, script: BuildScript) {
        let recorded = ["HETERO_MPI_COMPILER", "HETERO_MPI_INCLUDE_DIRS", "HETERO_MPI_LIB_DIRS"]
            .map(|variable| script.env.iter().find(|(name, _)| name == variable));
        if let [Some(compiler), Some(include_dirs), Some(lib_dirs)] = recorded {
            self.library = Some(Library::recorded(&compiler.1, &include_dirs.1, &lib_dirs.1));
        } else if script.linked_libs.iter().any(|library| library == "static=rsmpi") {
            self.bindings = Some(script);
        }
    }

    fn is_linked_to_other_than(&self, selected: &SelectedMpi) -> bool {
        let (Some(recorded), Some(bindings)) = (&self.library, &self.bindings) else {
            return false;
        };
        let has_library = |name: &String| bindings.linked_libs.iter().any(|it| it == name);
        let has_dir = |dir: &PathBuf| {
            bindings.linked_paths.iter().any(|it| *it == format!("native={}", dir.display()))
        };
        recorded.include_dirs != selected.include_dirs
            || recorded.lib_dirs != selected.lib_dirs
            || !selected.libs.iter().all(has_library)
            || !selected.lib_dirs.iter().all(has_dir)
    }
}
