//! `cargo hetero doctor`.

mod checks;
mod json;
mod mpi;
mod packages;

use std::env;
use std::io::Write;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use clap_cargo::style::{ERROR, GOOD, NOTE};

use crate::shell;
use checks::{Finding, Verdict};
use packages::{Manager, Need};

const EXAMPLES: &str = "\
Examples:
  cargo hetero doctor
  cargo hetero doctor --install
  cargo hetero doctor --json
  MPICC=mpicc.mpich cargo hetero doctor";

/// Check the C compiler, libclang, MPI, and the OpenCL and CUDA devices
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Doctor {
    /// Install what is missing, with the system's package manager
    #[arg(long)]
    install: bool,
    /// Print the findings, and all that is known of each device, as JSON
    #[arg(long, conflicts_with = "install")]
    json: bool,
    /// Also require what hetero's own tests use
    #[arg(long, hide = true)]
    contributor: bool,
}

impl Doctor {
    pub fn execute(self) -> Result<ExitCode> {
        let findings = checks::all(self.contributor);
        let mut needs = Vec::new();
        match self.json {
            true => writeln!(std::io::stdout(), "{:#}", json::report(&findings))?,
            false => findings.iter().try_for_each(print)?,
        }
        for finding in &findings {
            if let Verdict::Missing(need) = finding.verdict
                && !needs.contains(&need)
            {
                needs.push(need);
            }
        }
        let failures = findings.iter().filter(|finding| finding.verdict.is_failure());
        let failures: Vec<_> = failures.map(|finding| finding.subject).collect();
        if failures.is_empty() {
            return Ok(ExitCode::SUCCESS);
        }
        let manager = Manager::of_this_machine();
        if self.install
            && let Some(manager) = manager
            && let Some(mend) = manager.mend(&needs)
        {
            install(manager, mend)?;
            manager.afterwards(&needs).into_iter().for_each(shell::warn);
            return self.check_again();
        }
        shell::error(format_args!("not ready: {}{}", failures.join(", "), advice(manager, &needs)));
        Ok(ExitCode::FAILURE)
    }

    /// In a new process, since this one remembers that it found no OpenCL.
    fn check_again(&self) -> Result<ExitCode> {
        let mut again = Command::new(env::current_exe()?);
        again.arg("doctor").args(self.contributor.then_some("--contributor"));
        let is_ready = again.args(shell::cargo_flags()).status()?.success();
        Ok(if is_ready { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

fn print(Finding { subject, verdict, detail }: &Finding) -> Result<()> {
    let style = match verdict {
        Verdict::Good => GOOD,
        Verdict::Note => NOTE,
        Verdict::Missing(_) | Verdict::Broken => ERROR,
    };
    let word = verdict.word();
    let detail = detail.trim().replace('\n', &format!("\n{:13}", ""));
    Ok(writeln!(anstream::stdout(), "{style}{word:>12}{style:#} {subject}: {detail}")?)
}

/// The mending command of this machine's manager, or else of each that is known.
fn advice(manager: Option<Manager>, needs: &[Need]) -> String {
    let mut advice = String::new();
    for known in Manager::ALL.into_iter().filter(|known| manager.is_none_or(|it| it == *known)) {
        if let Some(mend) = known.mend(needs) {
            let either = manager.map_or("", |_| "`cargo hetero doctor --install`, or ");
            advice += &format!("\nhelp: run {either}`{}`", shell::display(&mend));
            advice.extend(known.afterwards(needs).map(|step| format!("; {step}")));
        }
    }
    advice
}

fn install(manager: Manager, mend: Command) -> Result<()> {
    let run = |mut command: Command| {
        let shown = shell::display(&command);
        // Even with `--quiet`: nothing is done to a system unannounced.
        writeln!(anstream::stderr(), "{GOOD}{:>12}{GOOD:#} `{shown}`", "Running")?;
        let status = command.env("DEBIAN_FRONTEND", "noninteractive").status();
        let status = status.with_context(|| format!("cannot run `{shown}`"))?;
        ensure!(status.success(), "`{shown}` failed ({status})");
        Ok(())
    };
    // One unreachable source fails a refresh, though the others may have all that is needed.
    if let Some(Err(error)) = manager.refresh().map(run) {
        shell::warn(format_args!("{error:#}"));
    }
    run(mend)
}
