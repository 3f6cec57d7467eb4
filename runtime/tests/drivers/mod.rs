//! Running tests and programs on other OpenCL drivers. A process chooses its driver once, from its
//! environment, so each gets a process of its own.

#![allow(dead_code, reason = "several test crates share this, and each uses a part")]

use std::env;
use std::ffi::OsString;
use std::process::Command;
use std::time::Duration;

use hetero_launch::{Captured, capture, oclgrind};

/// Drivers compile each kernel when it first runs, on a machine that is busy with other tests.
pub const LIMIT: Duration = Duration::from_secs(600);

pub type Variables = Vec<(&'static str, OsString)>;

/// Intel's runtime for the CPU, which has pipes of its own. `pipes` is `auto` or `emulated`.
pub fn intel(pipes: &str) -> Option<Variables> {
    let need = "HETERO_TEST_NATIVE_PIPES to be the `vendors` folder of Intel's OpenCL runtime";
    let vendors = or_skip(env::var_os("HETERO_TEST_NATIVE_PIPES"), need)?;
    let others = [("HETERO_DEVICE", "cpu".into()), ("HETERO_PIPES", pipes.into())];
    Some([("OCL_ICD_VENDORS", vendors)].into_iter().chain(others).collect())
}

/// A simulated OpenCL 1.2 device, which reports races and invalid accesses.
pub fn oclgrind() -> Option<Variables> {
    or_skip(oclgrind::driver(), "Oclgrind").map(|driver| oclgrind::variables(driver).into())
}

/// Mesa's rusticl on the CPU, which has the compiler of its drivers for GPUs, and no `double`.
pub fn rusticl() -> Option<Variables> {
    let mut compiler = Command::new("cc");
    compiler.arg("-print-file-name=libRusticlOpenCL.so.1");
    // The compiler repeats a name that it cannot find.
    let library = Some(run(compiler).stdout.trim_end().to_owned()).filter(|it| it.starts_with('/'));
    let library = or_skip(library, "Mesa's rusticl")?;
    // Mesa lists its device for the CPU only on request.
    let others = [("RUSTICL_ENABLE", "llvmpipe"), ("LP_CL", "1"), ("HETERO_DEVICE", "rusticl")];
    let all = [("OCL_ICD_VENDORS", library.as_str())].into_iter().chain(others);
    Some(all.map(|(name, value)| (name, value.into())).collect())
}

/// Says that a test is skipped if it has not `found` its `need`, or fails if skips are forbidden.
pub fn or_skip<T>(found: Option<T>, need: &str) -> Option<T> {
    if found.is_none() {
        assert!(env::var_os("HETERO_TEST_NO_SKIP").is_none(), "this test needs {need}");
        eprintln!("skipped: this test needs {need}");
    }
    found
}

/// Runs `command`, which must succeed with no report from Oclgrind.
#[track_caller]
pub fn run(command: Command) -> Captured {
    let output = capture(command, LIMIT).unwrap();
    let is_clean = output.code == Some(0) && !oclgrind::is_report(&output.stderr);
    assert!(is_clean, "it ended with {:?}:\n{}\n{}", output.code, output.stdout, output.stderr);
    output
}

/// Runs this executable's tests that `filters` select, with `variables` set.
#[track_caller]
pub fn rerun(variables: impl IntoIterator<Item = (&'static str, OsString)>, filters: &[&str]) {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(filters).envs(variables).env(RERUN, "1");
    let printed = run(command).stdout;
    assert!(!printed.contains("ok. 0 passed"), "{filters:?} select no test:\n{printed}");
}

const RERUN: &str = "HETERO_TEST_RERUN";

/// Runs `body` in a process that has `variables` set, by running the calling test again.
#[track_caller]
pub fn within(variables: Option<Variables>, body: impl FnOnce() -> hetero::Result<()>) {
    if env::var_os(RERUN).is_some() {
        body().unwrap();
    } else if let Some(variables) = variables {
        // The harness names each thread after its test.
        rerun(variables, &[std::thread::current().name().unwrap(), "--exact"]);
    }
}
