//! `cargo hetero new`. Cargo makes the package, so names, git and workspaces follow its rules.

mod origin;
mod templates;
mod undo;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::ValueHint;
use toml_edit::{Array, DocumentMut, InlineTable};

use crate::cargo::{self, valued};
use crate::shell;
use origin::Origin;
use templates::{TEMPLATES, Template};
use undo::Undo;

const EXAMPLES: &str = "\
Examples:
  cargo hetero new demo
  cargo hetero new solver --template mpi
  cargo hetero new --list";

const DEFAULTS: &str = "
# Defaults for the launch options of `cargo hetero run`, such as `ranks = 4` or `device = \"gpu\"`.
[package.metadata.hetero]
";

const PATH_PROFILE: &str = "
# This makes the first build faster. Remove it if you edit a dependency.
[profile.dev.package.\"*\"]
incremental = false
";

/// Create a project from a template
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct New {
    /// Folder to create
    #[arg(required_unless_present = "list", value_hint = ValueHint::DirPath)]
    path: Option<PathBuf>,
    /// What to start from
    #[arg(short, long, value_name = "NAME", default_value = TEMPLATES[0].name)]
    template: Template,
    /// List the templates
    #[arg(long, conflicts_with = "path")]
    list: bool,
    /// Package name, if not that of the folder
    #[arg(long)]
    name: Option<String>,
    /// Version control system to set up
    #[arg(long, value_parser = ["git", "hg", "pijul", "fossil", "none"])]
    vcs: Option<String>,
    /// Depend on the hetero in this checkout
    #[arg(long, value_name = "PATH", conflicts_with = "hetero_git")]
    hetero_path: Option<PathBuf>,
    /// Depend on the hetero in this git repository
    #[arg(long, value_name = "URL[#REV]")]
    hetero_git: Option<String>,
}

impl New {
    pub fn execute(self) -> Result<ExitCode> {
        let Some(path) = &self.path else {
            for Template { name, about, .. } in TEMPLATES {
                writeln!(io::stdout(), "{name:<10}{about}")?;
            }
            return Ok(ExitCode::SUCCESS);
        };
        let origin = match (&self.hetero_path, &self.hetero_git) {
            (Some(checkout), _) => Origin::checkout(checkout)?,
            (_, Some(url)) => Origin::git(url),
            _ => Origin::of_this_plugin()?,
        };
        ensure!(
            path.symlink_metadata().is_err(),
            "destination `{}` already exists\nhelp: choose a folder that does not",
            path.display()
        );

        let undo = Undo::prepare(path)?;
        let mut command = cargo::command("new");
        command.args(valued("--name", &self.name)).args(valued("--vcs", &self.vcs));
        cargo::run(command.args(["--bin", "--"]).arg(path))
            .and_then(|()| self.fill(path, origin.into()))
            .inspect_err(|_| undo.apply())?;
        shell::status(
            "Created",
            format_args!(
                "`{}` from the {} template: try `cargo hetero run{}` there",
                path.display(),
                self.template.name,
                if self.template.features.contains(&"mpi") { " -n 2" } else { "" }
            ),
        );
        Ok(ExitCode::SUCCESS)
    }

    /// Turns cargo's empty package into the template.
    fn fill(&self, root: &Path, mut dependency: InlineTable) -> Result<()> {
        let mut manifest: DocumentMut = fs::read_to_string(root.join("Cargo.toml"))?.parse()?;
        let name = manifest["package"]["name"].as_str().unwrap_or_default().to_owned();
        ensure!(
            !["hetero", "hetero-launch", "hetero-macros", "mpi-sys"].contains(&&*name),
            "a package named `{name}` would clash with its own dependency\n\
             help: choose another with `--name`"
        );
        if let [only] = self.template.features {
            dependency.insert("default-features", false.into());
            dependency.insert("features", Array::from_iter([*only]).into());
        }
        // Cargo builds only a path incrementally, and only a workspace's root may have profiles.
        let is_root =
            !root.canonicalize()?.ancestors().skip(1).any(|it| it.join("Cargo.toml").exists());
        let profile = if is_root && dependency.contains_key("path") { PATH_PROFILE } else { "" };
        manifest["dependencies"]["hetero"] = toml_edit::value(dependency);
        write(&root.join("Cargo.toml"), &format!("{manifest}{profile}{DEFAULTS}"))?;
        write(&root.join(".gitignore"), "/target\n")?;
        self.template
            .files()
            .try_for_each(|(path, text)| write(&root.join(path), &text.replace("{{name}}", &name)))
    }
}

fn write(path: &Path, text: &str) -> Result<()> {
    (path.parent().map_or(Ok(()), fs::create_dir_all))
        .and_then(|()| fs::write(path, text))
        .with_context(|| format!("cannot write `{}`", path.display()))
}
