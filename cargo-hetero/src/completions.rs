//! `cargo hetero completions`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::{Shell, generate};

use crate::Cli;

const EXAMPLES: &str = "\
Examples:
  echo 'source <(cargo hetero completions bash)' >> ~/.bashrc
  cargo hetero completions zsh > ~/.zfunc/_cargo-hetero
  cargo hetero completions fish > ~/.config/fish/conf.d/cargo-hetero.fish";

/// Print a completion script for a shell
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Completions {
    /// The shell that will read it
    #[arg(value_parser = ["bash", "zsh", "fish"])]
    shell: String,
}

impl Completions {
    pub fn execute(self) -> Result<ExitCode> {
        let hetero = Cli::command().name("hetero");
        let mut script = Vec::new();
        match self.shell.as_str() {
            // Cargo's own script calls the function of this name.
            "zsh" => generate(Shell::Zsh, &mut { hetero }, "cargo-hetero", &mut script),
            // Completions for `cargo` add to those that are there.
            "fish" => {
                let mut cargo = clap::Command::new("cargo").subcommand(hetero);
                generate(Shell::Fish, &mut cargo, "cargo", &mut script);
            }
            _ => {
                generate(Shell::Bash, &mut { hetero }, "cargo_hetero", &mut script);
                script.extend(include_bytes!("completions.bash"));
            }
        }
        io::stdout().write_all(&script)?;
        Ok(ExitCode::SUCCESS)
    }
}
