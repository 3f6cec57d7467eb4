//! `cargo hetero run`.

use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use hetero_launch::{Job, Launcher, Spread};

use crate::cargo::BuildFlags;
use crate::options::{self, LaunchFlags, MOST_RANKS};
use crate::{foreground, project, shell, trace};

const EXAMPLES: &str = "\
Without -n there is a rank for each slot of the host file or task of the Slurm allocation, or else one.
Each launch option can have a default of its name in [package.metadata.hetero] or the workspace's.

Examples:
  cargo hetero run -n 4 -- input.dat
  cargo hetero run --release --hostfile hosts --ranks-per-host 2 --device gpu
  cargo hetero run -n 2 --check --timeout 60
  cargo hetero run --release -n 128 --dry-run >> job.sh";

/// Build a binary or an example, and launch it
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Run {
    /// Arguments for the program
    #[arg(trailing_var_arg = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
    /// Name of the binary to run
    #[arg(long, value_name = "NAME", conflicts_with = "example")]
    bin: Option<String>,
    /// Name of the example to run
    #[arg(long, value_name = "NAME")]
    example: Option<String>,
    /// Build, then print the launch command for a job script
    #[arg(long)]
    dry_run: bool,
    /// Record a timeline of all ranks, and say where the time went
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = trace::USUAL_FILE)]
    trace: Option<PathBuf>,
    /// Also write a page with that timeline [default: FILE with the ending .html]
    #[arg(long, value_name = "PAGE", requires = "trace", conflicts_with = "dry_run")]
    html: Option<Option<PathBuf>>,
    #[command(flatten)]
    launch: LaunchFlags,
    #[command(flatten)]
    build: BuildFlags,
}

impl Run {
    pub fn execute(self) -> Result<ExitCode> {
        let workspace = project::workspace(&self.build)?;
        let (package, target) =
            project::program(&workspace.chosen, self.bin.as_deref(), self.example.as_deref())?;
        let flags = self.launch.or(LaunchFlags::defaults(&workspace, Some(package))?);
        let spread = flags.spread()?;
        let ranks = flags.ranks.unwrap_or_else(|| filling(&spread));
        ensure!(
            ranks <= MOST_RANKS,
            "MPI has at most {MOST_RANKS} ranks, and the hosts take {ranks}"
        );

        let traced = self.trace.map(|file| trace::Files::new(&file, self.html)).transpose()?;
        traced.iter().try_for_each(trace::Files::check_writable)?;

        let kind = if target.is_example() { "--example" } else { "--bin" };
        let built = self.build.build("build", &[format!("{kind}={}", target.name)])?;
        let program = (built.artifacts.iter())
            .filter(|it| it.package_id == package.id && it.target.name == target.name)
            .find_map(|artifact| artifact.executable.clone())
            .with_context(|| format!("`{}` is not an executable", target.name))?;

        let launcher = flags.launcher(&built, &spread)?;
        let mut env = flags.variables(&built);
        env.extend(traced.iter().map(|it| ("HETERO_TRACE".into(), it.trace.clone().into())));
        let job = Job {
            program: program.into(),
            arguments: self.arguments,
            ranks,
            env,
            spread,
            tag_output: flags.tag_output,
        };
        let command = match &launcher {
            Some(launcher) if self.dry_run => job.portable_command(launcher)?,
            Some(launcher) => job.command(launcher)?,
            None => without_mpi(&job),
        };
        if self.dry_run {
            let limit = flags.timeout.map(|seconds| format!("timeout {seconds} "));
            let line =
                [limit.unwrap_or_default().into_bytes(), shell::quoted(&command), vec![b'\n']];
            io::stdout().write_all(&line.concat())?;
            return Ok(ExitCode::SUCCESS);
        }
        announce(&job, launcher.as_ref(), &command);
        let Some(traced) = traced else {
            return foreground::run(command, flags.timeout, flags.check);
        };
        traced.remove_parts()?;
        let outcome = foreground::run(command, flags.timeout, flags.check);
        match (report(&traced), outcome) {
            (Err(error), Ok(ExitCode::SUCCESS)) => Err(error),
            // The job's own failure comes first.
            (reported, outcome) => {
                reported.unwrap_or_else(|error| shell::warn(format_args!("{error:#}")));
                outcome
            }
        }
    }
}

fn report(traced: &trace::Files) -> Result<()> {
    if !traced.has_parts() {
        shell::warn("no rank has left a trace: the program must use hetero, and see this folder");
        return Ok(());
    }
    // Standard output is the program's.
    Ok(write!(io::stderr(), "{}", traced.summarise(Some(SystemTime::now()))?)?)
}

/// The ranks that fill the hosts, as far as they are known.
fn filling(spread: &Spread) -> usize {
    let on_this_host = spread.ranks_per_host.filter(|_| spread.is_local());
    spread.capacity().or_else(|| allocated(spread)).or(on_this_host).unwrap_or(1)
}

/// The ranks that fill the Slurm allocation that this process is in.
fn allocated(spread: &Spread) -> Option<usize> {
    let number = |variable| env::var(variable).ok()?.parse::<usize>().ok();
    let nodes = number("SLURM_JOB_NUM_NODES")?;
    spread.ranks_per_host.map(|each| each * nodes).or(number("SLURM_NTASKS")).or(Some(nodes))
}

fn without_mpi(job: &Job) -> Command {
    if job.ranks > 1 || !job.spread.hosts.is_empty() {
        shell::warn("the program is built without hetero's `mpi` feature, so it runs once, here");
    }
    let mut command = Command::new(&job.program);
    command.args(&job.arguments).envs(&job.env);
    command
}

fn announce(job: &Job, launcher: Option<&Launcher>, command: &Command) {
    let here = env::current_dir().unwrap_or_default();
    let program = PathBuf::from(job.program.strip_prefix(here).unwrap_or(&job.program));
    let mut brief = Command::new(program);
    let shown = if shell::is_verbose() { command } else { brief.args(&job.arguments) };
    let on_ranks = launcher.map(|launcher| {
        options::warn_if_root();
        let (ranks, plural) = (job.ranks, if job.ranks == 1 { "" } else { "s" });
        format!(" on {ranks} rank{plural} ({})", launcher.program.display())
    });
    shell::status(
        "Running",
        format!("`{}`{}", shell::display(shown), on_ranks.unwrap_or_default()),
    );
}
