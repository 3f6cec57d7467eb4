//! `cargo hetero`: creates, checks and launches programs written with hetero.

mod cargo;
mod completions;
mod doctor;
mod foreground;
mod new;
mod options;
mod project;
mod run;
mod selected_mpi;
mod shell;
mod test;
mod trace;

use std::env;
use std::process::ExitCode;

use clap::Parser;

/// Cargo's exit code for its own failures.
const FAILED: u8 = 101;

const EXAMPLES: &str = "\
Examples:
  cargo hetero doctor --install     Install MPI, libclang and an OpenCL driver
  cargo hetero new demo             Create a project
  cargo hetero run -n 4             Build it, and run it on four ranks
  cargo hetero run -n 4 --trace     Also say where the time went
  cargo hetero test --check         Test it, with kernels under Oclgrind";

/// Create, check and launch MPI, OpenCL and CUDA programs
#[derive(Debug, Parser)]
#[command(version, bin_name = "cargo hetero", after_help = EXAMPLES)]
#[command(styles = clap_cargo::style::CLAP_STYLING)]
struct Cli {
    #[command(subcommand)]
    verb: Verb,
    #[command(flatten)]
    output: shell::Output,
}

#[derive(Debug, clap::Subcommand)]
enum Verb {
    New(new::New),
    #[command(alias = "r")]
    Run(run::Run),
    #[command(alias = "t")]
    Test(test::Test),
    Trace(trace::Trace),
    Doctor(doctor::Doctor),
    Completions(completions::Completions),
}

fn main() -> ExitCode {
    let mut arguments: Vec<_> = env::args_os().collect();
    if matches!(&arguments[..], [_, only] if only == selected_mpi::ARGUMENT) {
        return selected_mpi::print();
    }
    // Cargo puts the subcommand's name first; a direct call does not.
    if arguments.get(1).is_some_and(|first| first == "hetero") {
        arguments.remove(1);
    }
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(usage) => {
            let _ = usage.print();
            return ExitCode::from(u8::from(usage.use_stderr()));
        }
    };
    cli.output.install();
    let outcome = match cli.verb {
        Verb::New(verb) => verb.execute(),
        Verb::Run(verb) => verb.execute(),
        Verb::Test(verb) => verb.execute(),
        Verb::Trace(verb) => verb.execute(),
        Verb::Doctor(verb) => verb.execute(),
        Verb::Completions(verb) => verb.execute(),
    };
    outcome.unwrap_or_else(|error| {
        if !error.is::<cargo::Reported>() {
            shell::error(format_args!("{error:#}"));
        }
        ExitCode::from(FAILED)
    })
}
