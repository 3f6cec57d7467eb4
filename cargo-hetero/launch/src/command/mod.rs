//! A job in the words of each launcher.

mod confine;
mod forward;
mod host_list;

use std::ffi::{OsStr, OsString};
use std::io::Result;
use std::iter;
use std::process::Command;

pub use confine::ON_THIS_HOST;

use crate::{Dialect, Job, Launcher, Pmi, pmi};

impl Job {
    /// The command that starts the job here and now, with any number of ranks, and as any user.
    pub fn command(&self, launcher: &Launcher) -> Result<Command> {
        let is_local = launcher.stays_here(&self.spread);
        let mut command = translate(self, launcher, is_local)?;
        if is_local {
            confine::to_this_host(&mut command);
        }
        confine::to_own_session(&mut command, launcher);
        Ok(command)
    }

    /// The command without the settings that would be wrong in a script that runs elsewhere.
    pub fn portable_command(&self, launcher: &Launcher) -> Result<Command> {
        translate(self, launcher, false)
    }
}

fn translate(job: &Job, launcher: &Launcher, is_local: bool) -> Result<Command> {
    let mut command = Command::new(&launcher.program);
    command.envs(&job.env).arg("-n").arg(job.ranks.to_string());
    let program = program_line(job, &mut command);
    let hosts = job.spread.place(job.ranks);
    let ranks_per_host = job.spread.ranks_per_host.filter(|_| hosts.is_empty());
    match &launcher.dialect {
        Dialect::OpenMpi => open_mpi(job, ranks_per_host, &mut command),
        Dialect::Hydra | Dialect::Intel => hydra(job, ranks_per_host, &mut command),
        Dialect::Slurm(pmi) => slurm(job, ranks_per_host, pmi, &mut command),
    }
    if !hosts.is_empty() {
        host_list::name(&hosts, &launcher.dialect, &job.program, &mut command)?;
    }
    // Ranks on the launcher's own host inherit all variables.
    if launcher.dialect == Dialect::OpenMpi && !is_local {
        forward::variables(launcher, &mut command);
    }
    command.args(program);
    Ok(command)
}

fn open_mpi(job: &Job, ranks_per_host: Option<usize>, command: &mut Command) {
    // Unbound, so that each rank takes its share of the cores.
    command.args(["--oversubscribe", "--allow-run-as-root", "--bind-to", "none"]);
    if let Some(count) = ranks_per_host.filter(|_| !job.spread.is_local()) {
        command.args(["--map-by", &format!("ppr:{count}:node")]);
    }
    command.args(job.tag_output.then_some("--tag-output"));
}

fn hydra(job: &Job, ranks_per_host: Option<usize>, command: &mut Command) {
    if let Some(count) = ranks_per_host {
        command.args(["-ppn", &count.to_string()]);
    }
    command.args(job.tag_output.then_some("-prepend-rank"));
}

fn slurm(job: &Job, ranks_per_host: Option<usize>, pmi: &Pmi, command: &mut Command) {
    match (job.env.get(OsStr::new(pmi::CHOICE)), pmi) {
        (Some(chosen), _) => command.arg(format!("--mpi={}", chosen.display())),
        (None, Pmi::Named(plugin)) => command.arg(format!("--mpi={plugin}")),
        (None, Pmi::SiteDefault | Pmi::Missing) => command,
    };
    command.args(["--overcommit", "--cpu-bind=none", "--kill-on-bad-exit=1"]);
    command.args(["--export=ALL", "--input=0"]);
    // Or a job waits for ever in a shell that `srun` has started. Old versions refuse the flag.
    command.env("SLURM_OVERLAP", "1");
    command.args(ranks_per_host.map(|count| format!("--ntasks-per-node={count}")));
    command.args(job.tag_output.then_some("--label"));
}

/// The program and its arguments. If a launcher would take one of them for its own, they travel
/// in variables instead, and `env` puts them back, without splitting or expanding their text.
fn program_line(job: &Job, command: &mut Command) -> Vec<OsString> {
    let words = iter::once(job.program.clone().into()).chain(job.arguments.iter().cloned());
    if !job.arguments.iter().any(|argument| is_taken_by_launchers(argument)) {
        return words.collect();
    }
    let reference = |(index, word): (usize, OsString)| {
        command.env(format!("HETERO_ARGUMENT_{index}"), word);
        format!("\"${{HETERO_ARGUMENT_{index}}}\"")
    };
    let references: Vec<_> = words.enumerate().map(reference).collect();
    ["env", "-S", &references.join(" ")].map(OsString::from).into()
}

/// A colon starts a second program, and Open MPI reads or respells some options wherever they are.
fn is_taken_by_launchers(argument: &OsStr) -> bool {
    let argument = argument.to_string_lossy();
    let option = argument.split('=').next().unwrap_or_default();
    let is_open_mpis = ["mca", "-by", "-bind-to", "-runtime-options", "-tune", "-am"];
    argument == ":"
        || option.starts_with('-') && is_open_mpis.iter().any(|end| option.ends_with(end))
}
