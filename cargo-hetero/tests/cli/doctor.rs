//! `doctor`. Scripts stand in for package managers, so no test installs anything.

use std::os::unix::fs::symlink;

use tempfile::TempDir;

use crate::support::{Line, assert_says, emulated, has, hetero, is_root, read, write_program};

/// The doctor of a machine whose `PATH` is only `folder`, so that it has no compiler and no MPI.
fn bare(folder: &TempDir, flags: &str) -> Line {
    let mut line = hetero(folder, "doctor").words(flags).env("PATH", folder.path());
    line.0.env_remove("CC");
    line
}

#[test]
fn a_ready_machine_is_described() {
    let device = hetero::Device::list().unwrap().remove(0);
    let report = hetero("/", "doctor").succeeds();
    assert_says(&report, &["ok C compiler", "ok libclang", "two ranks ran under"]);
    assert_says(&report, &[&device.name, &device.version, " GiB, ", "`double`", " pipes"]);
    assert_says(&report, &[&format!("groups of up to {}", device.max_group_size)]);
}

#[test]
fn the_report_is_json_on_request() {
    let output = emulated("/", "doctor").words("--json").0.output().unwrap();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let (first, [cpu, card]) =
        (hetero::Device::list().unwrap().remove(0), [0, 1].map(|at| &report["devices"][at]));
    assert!(output.status.success() && report["ready"] == true, "{report:#}");
    assert_eq!(
        (&cpu["local_memory"], &cpu["extensions"]),
        (&first.local_memory.into(), &first.extensions.into())
    );
    assert!(card["backend"] == "CUDA" && card["sub_group_size"] == 32, "{card:#}");
    assert_eq!(report["checks"][0]["verdict"], "ok");
}

#[test]
fn the_cuda_driver_and_nvrtc_are_reported() {
    let report = emulated("/", "doctor").succeeds();
    assert_says(
        &report,
        &["ok CUDA device: 1 is Emulated", "ok CUDA driver: CUDA 12.9", "ok NVRTC: CUDA 12."],
    );
    let report = emulated("/", "doctor").env("CUDA_EMULATOR_VERSION", "11040").succeeds();
    assert_says(
        &report,
        &["note CUDA driver: the CUDA driver is too old", "install NVIDIA's driver"],
    );
}

#[test]
fn the_library_is_tried_with_its_own_launcher() {
    if has("MPICH as `mpicc.mpich`", which::which("mpicc.mpich").is_ok()) {
        let report = hetero("/", "doctor").env("MPICC", "mpicc.mpich").succeeds();
        assert_says(&report, &["ok MPI: MPICH", "mpiexec.mpich"]);
    }
}

#[test]
fn a_variable_that_points_nowhere_is_named() {
    let empty = TempDir::new().unwrap();
    for (variable, finding) in [
        ("MPICC", "broken MPI: MPICC names no program"),
        ("LIBCLANG_PATH", "broken libclang: none was found in LIBCLANG_PATH"),
        ("OCL_ICD_VENDORS", "broken OpenCL: no driver in OCL_ICD_VENDORS"),
    ] {
        let failed = hetero("/", "doctor").env(variable, empty.path()).exits(1);
        assert_says(&failed.stdout, &[finding]);
        assert!(!failed.stderr.contains("--install"), "{}", failed.stderr);
    }
}

#[test]
fn each_package_manager_has_its_mending_command() {
    let commands = [
        ("apt-get", "apt-get install -y --no-install-recommends gcc libc6-dev libopenmpi-dev"),
        ("dnf", "dnf install -y gcc openmpi-devel"),
        ("pacman", "pacman -S --needed --noconfirm gcc openmpi"),
        ("brew", "brew install gcc open-mpi"),
    ];
    let unknown = bare(&TempDir::new().unwrap(), "").exits(1);
    assert_says(&unknown.stdout, &["missing C compiler", "missing MPI"]);
    assert!(!unknown.stdout.contains("cargo:"), "{}", unknown.stdout);
    assert_says(&unknown.stderr, &commands.map(|(_, command)| command));
    for (manager, command) in commands {
        let folder = TempDir::new().unwrap();
        write_program(folder.path().join(manager), "exit 1");
        let advice = bare(&folder, "").exits(1).stderr;
        assert_says(&advice, &[command]);
        assert_eq!(advice.matches("help:").count(), 1, "{advice}");
        assert_eq!(advice.contains("sudo"), !is_root() && manager != "brew", "{advice}");
    }
}

#[test]
fn installing_shows_each_command_and_checks_again() {
    let (folder, installed) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let tools = folder.path().join("tools");
    symlink(installed.path(), &tools).unwrap();
    write_program(folder.path().join("sudo"), r#""$@""#);
    // Installing brings back the programs that the bare `PATH` hid.
    let compiler = which::which("cc").unwrap();
    write_program(
        folder.path().join("apt-get"),
        r#"echo "$*" >> log; [ "$1" = update ] || /bin/ln -sfn "$PROGRAMS" tools"#,
    );
    let path = std::env::join_paths([folder.path(), &tools]).unwrap();
    let line = bare(&folder, "--install --quiet").env("PATH", path);
    let done = line.env("PROGRAMS", compiler.parent().unwrap()).exits(0);

    let install = "install -y --no-install-recommends gcc libc6-dev libopenmpi-dev openmpi-bin";
    assert_eq!(read(folder.path().join("log")), format!("update\n{install}\n"));
    assert_says(&done.stderr, &["apt-get update`", install]);
    assert_says(&done.stdout, &["missing MPI", "ok MPI"]);
}

#[test]
fn an_install_that_fails_is_an_error() {
    let folder = TempDir::new().unwrap();
    for program in ["dnf", "sudo"] {
        write_program(folder.path().join(program), "exit 3");
    }
    bare(&folder, "--install").fails_saying(&["dnf install -y gcc openmpi-devel` failed"]);
}
