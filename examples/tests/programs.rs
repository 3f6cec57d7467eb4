//! Runs every example as its user would. Each checks its own result, and prints a line of it.

#[cfg(any(feature = "opencl", feature = "cuda"))]
#[path = "../../runtime/tests/drivers/mod.rs"]
mod drivers;

/// The path of an example's executable.
macro_rules! example {
    ($name:literal) => {
        env!(concat!("CARGO_BIN_EXE_", $name))
    };
}

#[cfg(feature = "cuda")]
const EMULATOR: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/with-cuda-emulator");

#[test]
#[cfg(feature = "cuda")]
fn cuda() {
    let mut command = std::process::Command::new(EMULATOR);
    command.arg(example!("cuda")).env("CUDA_EMULATOR_ALSO_COMPILE_FOR", "70");
    assert_eq!(drivers::run(command).stdout, "Emulated CUDA card 0\n");
}

#[test]
#[cfg(feature = "cuda")]
fn streams_cuda() {
    let mut command = std::process::Command::new(EMULATOR);
    command.args([example!("streams_cuda"), "louder"]).env("CUDA_EMULATOR_ALSO_COMPILE_FOR", "70");
    assert_eq!(drivers::run(command).stdout, "groups of up to 1024 work-items\n");
}

#[test]
#[cfg(all(feature = "cuda", feature = "opencl"))]
fn safe_kernels_on_cuda() {
    let mut command = std::process::Command::new(EMULATOR);
    command.arg(example!("safe_kernels")).env("CUDA_EMULATOR_ALSO_COMPILE_FOR", "70");
    command.env("HETERO_DEVICE", "cuda");
    assert!(drivers::run(command).stdout.starts_with("pi is about 3.14"));
}

#[cfg(feature = "mpi")]
mod on_ranks {
    use std::time::Duration;

    use hetero::__private::linked_library;
    use hetero_launch::Job;

    /// What `program` prints on `ranks` ranks.
    #[track_caller]
    fn output(program: &str, ranks: usize, arguments: &[&str]) -> String {
        let mut job = Job::new(program, ranks);
        job.arguments.extend(arguments.iter().map(Into::into));
        let launcher = linked_library().launcher().unwrap();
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

    /// What `program` prints, which must be the same on 1 to 4 ranks.
    #[track_caller]
    #[cfg(feature = "opencl")]
    fn result(program: &str, arguments: &[&str]) -> String {
        let alone = output(program, 1, arguments);
        for ranks in 2..=4 {
            assert_eq!(output(program, ranks, arguments), alone, "on {ranks} ranks");
        }
        alone
    }

    #[test]
    #[cfg(feature = "opencl")]
    fn heat() {
        let image = concat!(env!("CARGO_TARGET_TMPDIR"), "/heat.png");
        let _ = std::fs::remove_file(image);
        let printed = result(example!("heat"), &["--size=62", "--steps=200", "--image", image]);
        assert!(printed.starts_with("the mode decayed to 0.2744"), "{printed}");
        let bytes = std::io::Cursor::new(std::fs::read(image).unwrap());
        assert_eq!(png::Decoder::new(bytes).read_info().unwrap().info().size(), (64, 62));
    }

    #[test]
    #[cfg(feature = "opencl")]
    fn particles() {
        for count in ["0", "3", "5000"] {
            let printed = result(example!("particles"), &["--count", count, "--steps=30"]);
            assert!(printed.starts_with(&format!("{count} particles kept their ids")), "{printed}");
        }
    }

    #[test]
    #[cfg(feature = "opencl")]
    fn blocks() {
        let file = concat!(env!("CARGO_TARGET_TMPDIR"), "/blocks.npy");
        let rolled =
            (0..143_u64).flat_map(|at| ((at / 13 + 10) % 11 * 13 + (at + 12) % 13).to_le_bytes());
        let rolled = Vec::from_iter(rolled);
        for ranks in [1, 2, 6, 7] {
            assert!(
                output(example!("blocks"), ranks, &[file]).starts_with("[{\"rank 0\": [0, 0]}")
            );
            assert!(std::fs::read(file).unwrap()[128..] == rolled, "on {ranks} ranks");
        }
    }

    #[test]
    #[cfg(feature = "opencl")]
    fn nas_mg() {
        for ranks in [1, 3, 8] {
            let printed = output(example!("nas-mg"), ranks, &["--class", "S"]);
            assert!(printed.starts_with("L2 norm: 5.307707005"), "{printed}");
        }
    }

    #[test]
    #[cfg(feature = "opencl")]
    fn nas_cg() {
        for ranks in [1, 3] {
            let printed = output(example!("nas-cg"), ranks, &["--class", "S"]);
            assert!(printed.starts_with("zeta: 8.5971775078"), "{printed}");
        }
    }

    #[test]
    #[cfg(feature = "opencl")]
    fn nas_ep() {
        let printed = result(example!("nas-ep"), &["--class", "S"]);
        assert!(printed.starts_with("sums: -3.2478346520"), "{printed}");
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
        check_on(all, program, arguments, expected);
    }

    #[track_caller]
    fn check_on(
        all: impl IntoIterator<Item = Option<drivers::Variables>>,
        program: &str,
        arguments: &[&str],
        expected: &str,
    ) {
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
    fn vectors() {
        check(example!("vectors"), &[], "[10, 0, 0, 40]\n");
    }

    #[test]
    fn algorithms() {
        check(example!("algorithms"), &[], "[4, 8]\n");
    }

    #[test]
    fn safe_kernels() {
        check_on(
            [Some(vec![]), drivers::intel("auto")],
            example!("safe_kernels"),
            &[],
            "pi is about 3.14",
        );
    }

    #[test]
    #[ignore = "Oclgrind takes minutes to draw a million points, so `scripts/release-check` runs this"]
    fn safe_kernels_under_oclgrind() {
        check_on([drivers::oclgrind()], example!("safe_kernels"), &[], "pi is about 3.14");
    }

    #[test]
    fn streams() {
        check_on(
            [Some(vec![]), drivers::intel("auto")],
            example!("streams"),
            &["louder"],
            "groups of up to",
        );
    }

    #[test]
    fn search() {
        check(example!("search"), &["3000"], "of 3000 vertices reached");
    }
}
