//! Runs every example as its user would. Each checks its own result, and prints a line of it.

#[cfg(feature = "opencl")]
#[path = "../../runtime/tests/drivers/mod.rs"]
mod drivers;

/// The path of an example's executable.
macro_rules! example {
    ($name:literal) => {
        env!(concat!("CARGO_BIN_EXE_", $name))
    };
}

#[cfg(feature = "mpi")]
mod on_ranks {
    use std::time::Duration;

    use hetero::launcher::{Job, Library};

    /// What `program` prints on `ranks` ranks.
    #[track_caller]
    fn output(program: &str, ranks: usize, arguments: &[&str]) -> String {
        let mut job = Job::new(program, ranks);
        job.arguments.extend(arguments.iter().map(Into::into));
        let launcher = Library::linked().launcher().unwrap();
        let output = job.capture(&launcher, Duration::from_secs(300)).unwrap();
        assert_eq!(output.code, Some(0), "on {ranks} ranks:\n{}{}", output.stdout, output.stderr);
        output.stdout
    }

    #[test]
    fn nested() {
        for ranks in [2, 3] {
            assert_eq!(output(example!("nested"), ranks, &[]), "received 1000 readings\n");
        }
    }

    #[test]
    fn requests() {
        for ranks in [1, 4] {
            let printed = output(example!("requests"), ranks, &[]);
            assert_eq!(printed.matches("110 messages").count(), ranks, "{printed}");
        }
    }

    #[test]
    #[cfg(feature = "opencl")]
    fn drift() {
        for ranks in [1, 3] {
            assert_eq!(
                output(example!("drift"), ranks, &[]),
                format!("{ranks}000 particles moved\n")
            );
        }
    }
}

#[cfg(feature = "opencl")]
mod on_drivers {
    use std::process::Command;

    use super::drivers;

    /// Checks that `program` prints `expected`, and no warning, on every driver that is installed.
    #[track_caller]
    fn check(program: &str, arguments: &[&str], expected: &str) {
        let all =
            [Some(vec![]), drivers::intel("auto"), drivers::intel("emulated"), drivers::oclgrind()];
        for variables in all.into_iter().flatten() {
            let mut command = Command::new(program);
            // A program that comes from PoCL's cache shows no warnings.
            command.args(arguments).envs(variables.clone()).env("POCL_KERNEL_CACHE", "0");
            let output = drivers::run(command);
            assert!(output.stdout.contains(expected), "with {variables:?}: {}", output.stdout);
            assert_eq!(output.stderr, "", "with {variables:?}");
        }
    }

    #[test]
    fn pipes() {
        check(example!("pipes"), &[], "dot product: 115200\n");
    }

    #[test]
    fn search() {
        check(example!("search"), &["3000"], "of 3000 vertices reached");
    }
}
