//! A job in the words of each launcher.

use std::ffi::{OsStr, OsString};
use std::process::Command;
use std::{env, iter};

use super::{Dialect, Host, Job, Launcher};

pub(super) fn translate(job: &Job, launcher: &Launcher) -> Command {
    let mut command = Command::new(&launcher.program);
    command.envs(&job.env).arg("-n").arg(job.ranks.to_string());
    let program = program_line(job, &mut command);
    let hosts = job.spread.place(job.ranks);
    match launcher.dialect {
        Dialect::OpenMpi => open_mpi(job, &hosts, &mut command),
        Dialect::Hydra => hydra(job, &hosts, &mut command),
        Dialect::Slurm { pmi } => slurm(job, &hosts, pmi, &mut command),
    }
    command.args(program);
    command
}

fn open_mpi(job: &Job, hosts: &[Host], command: &mut Command) {
    // Unbound, so that each rank takes its share of the cores.
    command.args(["--oversubscribe", "--allow-run-as-root", "--bind-to", "none"]);
    if !hosts.is_empty() {
        command.args(["--host", &Host::join(hosts), "--map-by", "slot"]);
    } else if let Some(count) = job.spread.ranks_per_host.filter(|_| !job.spread.is_local()) {
        command.args(["--map-by", &format!("ppr:{count}:node")]);
    }
    if job.tag_output {
        command.arg("--tag-output");
    }
    // The other launchers pass the whole environment to other hosts; this one, only what is named.
    let inherited = env::vars_os().map(|(name, _)| name).filter(|name| is_for_ranks(name));
    let mut names: Vec<_> =
        command.get_envs().map(|(name, _)| name.to_owned()).chain(inherited).collect();
    names.sort();
    names.dedup();
    for name in names {
        command.arg("-x").arg(name);
    }
}

fn is_for_ranks(variable: &OsStr) -> bool {
    let prefixes = ["HETERO_", "RUST_", "OCL_ICD_", "POCL_", "LD_LIBRARY_PATH"];
    prefixes.iter().any(|prefix| variable.as_encoded_bytes().starts_with(prefix.as_bytes()))
}

fn hydra(job: &Job, hosts: &[Host], command: &mut Command) {
    if !hosts.is_empty() {
        command.args(["-hosts", &Host::join(hosts)]);
    } else if let Some(count) = job.spread.ranks_per_host {
        command.args(["-ppn", &count.to_string()]);
    }
    if job.tag_output {
        command.arg("-prepend-rank");
    }
}

fn slurm(job: &Job, hosts: &[Host], pmi: Option<&str>, command: &mut Command) {
    command.args(pmi.map(|pmi| format!("--mpi={pmi}")));
    command.args(["--overcommit", "--cpu-bind=none", "--kill-on-bad-exit=1"]);
    command.args(["--export=ALL", "--input=0"]);
    // Or a job waits for ever in a shell that `srun` has started. Old versions refuse the flag.
    command.env("SLURM_OVERLAP", "1");
    if !hosts.is_empty() {
        let by_rank = hosts.iter().flat_map(|host| iter::repeat_n(&*host.name, host.slots));
        let list = by_rank.collect::<Vec<_>>().join(",");
        command.args(["--distribution=arbitrary", &format!("--nodelist={list}")]);
    } else if let Some(count) = job.spread.ranks_per_host {
        command.arg(format!("--ntasks-per-node={count}"));
    }
    if job.tag_output {
        command.arg("--label");
    }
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
