//! Running a test in a process of its own, since a fault ends a process's use of CUDA.

use std::env;
use std::ffi::OsStr;
use std::fmt::Debug;
use std::process::Command;

use hetero::{Device, ErrorKind, Result};

use crate::drivers::{or_skip, run};

pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cuda");
const EMULATOR: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/with-cuda-emulator");
/// Set where the tests are to use a real card.
const CARD: &str = "HETERO_TEST_CARD";
const IS_ALONE: &str = "HETERO_TEST_ALONE";

pub fn is_alone() -> bool {
    env::var_os(IS_ALONE).is_some()
}

pub fn has_emulator() -> bool {
    or_skip(env::var_os(CARD).is_none().then_some(()), "the emulator").is_some()
}

/// A command that runs `program` with CUDA. Real NVRTC also compiles all that it does for sm_70.
pub fn with_cuda(program: impl AsRef<OsStr>) -> Command {
    if env::var_os(CARD).is_some() {
        return Command::new(program);
    }
    let mut command = Command::new(EMULATOR);
    command.arg(program).env("CUDA_EMULATOR_ALSO_COMPILE_FOR", "70").env_remove("HETERO_DEVICE");
    command
}

/// The arguments with which this executable runs only the calling test.
pub fn only_this_test() -> [String; 3] {
    // The harness names each thread after its test.
    [std::thread::current().name().unwrap(), "--exact", "--nocapture"].map(Into::into)
}

/// Runs the calling test again with `variables` set, and returns what it printed.
#[track_caller]
pub fn rerun<V: AsRef<OsStr>>(variables: &[(&str, V)]) -> String {
    let mut command = with_cuda(env::current_exe().unwrap());
    command.args(only_this_test()).envs(variables.iter().map(|(name, it)| (name, it)));
    command.env(IS_ALONE, "1");
    let printed = run(command).stdout;
    assert!(printed.contains("ok. 1 passed"), "{printed}");
    printed
}

/// Runs `body` on a card, real or not.
#[track_caller]
pub fn on_cuda(body: impl FnOnce(&Device) -> Result<()>) {
    match is_alone() {
        true => Device::select("cuda").and_then(|device| body(&device)).unwrap(),
        false => drop(rerun::<&str>(&[])),
    }
}

/// Runs `body` under the emulator, which `variables` set up.
#[track_caller]
pub fn emulated(variables: &[(&str, &str)], body: impl FnOnce() -> Result<()>) {
    if is_alone() {
        body().unwrap();
    } else if has_emulator() {
        rerun(variables);
    }
}

/// A function of the driver that is loaded, whose signature the caller must know.
pub fn driver<F: Copy>(name: &str) -> F {
    // SAFETY: hetero keeps the library loaded, and the tests give each function's own type.
    unsafe { *libloading::Library::new("libcuda.so.1").unwrap().get(name.as_bytes()).unwrap() }
}

#[track_caller]
pub fn assert_fails<T: Debug>(outcome: Result<T>, kind: ErrorKind, parts: &[&str]) {
    let error = outcome.unwrap_err();
    assert!(
        error.kind() == kind && parts.iter().all(|it| error.to_string().contains(it)),
        "{error}"
    );
}
