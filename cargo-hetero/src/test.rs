//! `cargo hetero test`.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use hetero_launch::TestOptions;

use crate::cargo::{BuildFlags, switches, valued};
use crate::options::{self, LaunchFlags};
use crate::{foreground, project};

const EXAMPLES: &str = "\
The launch options apply to each job of a #[hetero::test]. -n chooses the size for tests that list
several, and --timeout replaces their own limits.

Examples:
  cargo hetero test
  cargo hetero test halo -n 8 --hostfile hosts -- --nocapture
  cargo hetero test --check";

/// Run the tests, with launch options for those that run on ranks
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Test {
    /// Run only the tests whose names contain this
    #[arg(value_name = "TESTNAME")]
    filter: Option<String>,
    /// Arguments for the test binaries
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
    /// Test all packages in the workspace
    #[arg(long)]
    workspace: bool,
    /// Leave this package of the workspace out
    #[arg(long, value_name = "SPEC", requires = "workspace")]
    exclude: Vec<String>,
    /// Test all targets, and no documentation
    #[arg(long)]
    all_targets: bool,
    /// Test only the library
    #[arg(long)]
    lib: bool,
    /// Test only this binary
    #[arg(long, value_name = "NAME")]
    bin: Vec<String>,
    /// Test only this example
    #[arg(long, value_name = "NAME")]
    example: Vec<String>,
    /// Test only this test target
    #[arg(long, value_name = "NAME")]
    test: Vec<String>,
    /// Run all tests regardless of failure
    #[arg(long)]
    no_fail_fast: bool,
    #[command(flatten)]
    launch: LaunchFlags,
    #[command(flatten)]
    build: BuildFlags,
}

impl Test {
    pub fn execute(self) -> Result<ExitCode> {
        let workspace = project::workspace(&self.build)?;
        let package = match workspace.chosen.as_slice() {
            [only] if !self.workspace => Some(only),
            _ => None,
        };
        let mut defaults = LaunchFlags::defaults(&workspace, package)?;
        // Those two describe the program. Each test states its own.
        (defaults.ranks, defaults.timeout) = (None, None);
        let flags = self.launch.or(defaults);
        let spread = flags.spread()?;

        let Self { workspace, all_targets, lib, .. } = self;
        let all = [("--workspace", workspace), ("--all-targets", all_targets), ("--lib", lib)];
        let targets: Vec<_> = switches(all)
            .chain(valued("--exclude", &self.exclude))
            .chain(valued("--bin", &self.bin))
            .chain(valued("--example", &self.example))
            .chain(valued("--test", &self.test))
            .collect();
        let built = self.build.build("test", &[&targets[..], &["--no-run".to_owned()]].concat())?;
        // Found here, since tests run in their package's folder, and a mistake should be told once.
        let launcher = flags.launcher(&built, &spread)?.inspect(|_| options::warn_if_root());

        let options = TestOptions {
            ranks: flags.ranks,
            timeout: flags.timeout.map(|seconds| seconds as u64),
            launcher: launcher.map(|launcher| launcher.program),
            spread,
            tag_output: flags.tag_output,
            env: flags.variables(&built),
        };
        let mut command = self.build.command("test");
        command.args(targets).args(switches([("--no-fail-fast", self.no_fail_fast)]));
        command.args(self.filter).arg("--").args(self.arguments);
        options.export(&mut command);
        foreground::run(command, None, flags.check)
    }
}
