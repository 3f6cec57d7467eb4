//! Running the subcommand, and the projects that it is tried on.

mod projects;

use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, iter};

use hetero_launch::{Captured, capture};
pub use projects::{Probe, checkout, lock_as_the_checkout, shared_target};

/// Enough for a cold build that waits for several others.
pub const LIMIT: Duration = Duration::from_secs(900);

/// A command line, and what is expected of it.
pub struct Line(pub Command);

/// `cargo hetero WORDS`, in `folder`.
pub fn hetero(folder: impl AsRef<Path>, words: &str) -> Line {
    Line::new(env!("CARGO_BIN_EXE_cargo-hetero"), folder).words("hetero").words(words)
}

/// The same, under the CUDA emulator.
pub fn emulated(folder: impl AsRef<Path>, words: &str) -> Line {
    let emulator = Line::new(checkout().join("scripts/with-cuda-emulator"), folder);
    emulator.arg(env!("CARGO_BIN_EXE_cargo-hetero")).words("hetero").words(words)
}

impl Line {
    pub fn new(program: impl AsRef<OsStr>, folder: impl AsRef<Path>) -> Self {
        let mut command = Command::new(program);
        command.current_dir(folder).env_remove("MPICC").env_remove("CARGO_TARGET_DIR").envs([
            ("CARGO_NET_OFFLINE", "true"),
            ("CARGO_TERM_COLOR", "auto"),
            ("CARGO_INCREMENTAL", "0"),
            ("CARGO_PROFILE_DEV_DEBUG", "false"),
        ]);
        Self(command)
    }

    pub fn words(self, words: &str) -> Self {
        words.split_whitespace().fold(self, Self::arg)
    }

    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.0.arg(argument);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.0.env(name, value);
        self
    }

    /// With the programs in `folder` in front of all others.
    pub fn preferring(self, folder: &Path) -> Self {
        let path = env::var_os("PATH").unwrap();
        let folders = iter::once(folder.to_owned()).chain(env::split_paths(&path));
        self.env("PATH", env::join_paths(folders).unwrap())
    }

    /// For jobs that `cargo hetero` does not start, and so does not keep to this host.
    pub fn on_loopback(mut self) -> Self {
        self.0.envs(hetero_launch::ON_THIS_HOST);
        self
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Captured {
        let line = format!("{:?}", self.0);
        let it = capture(self.0, LIMIT).unwrap();
        assert_eq!(it.code, Some(code), "{line}\n{}\n{}", it.stdout, it.stderr);
        it
    }

    /// Its standard output.
    #[track_caller]
    pub fn succeeds(self) -> String {
        self.exits(0).stdout
    }

    /// The lines of its standard output in order, since ranks print in any.
    #[track_caller]
    pub fn sorted_lines(self) -> Vec<String> {
        let mut lines: Vec<_> = self.succeeds().lines().map(str::to_owned).collect();
        lines.sort();
        lines
    }

    /// It fails as cargo does, and says all of `parts`.
    #[track_caller]
    pub fn fails_saying(self, parts: &[&str]) {
        assert_says(&self.exits(101).stderr, parts);
    }
}

#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

pub fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

/// Makes the folders on the way, and leaves a file that is right alone, so that nothing rebuilds.
pub fn write(path: impl AsRef<Path>, text: &str) {
    let path = path.as_ref();
    if fs::read_to_string(path).ok().as_deref() != Some(text) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
}

/// A shell script that takes the place of a program.
pub fn write_program(path: impl AsRef<Path>, body: &str) {
    write(&path, &format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
}

/// Whether a test can go on. If not it is skipped aloud, or fails where none may be skipped.
pub fn has(need: &str, is_there: bool) -> bool {
    if !is_there {
        assert!(env::var_os("HETERO_TEST_NO_SKIP").is_none(), "this test needs {need}");
        eprintln!("skipped: a test of `cargo hetero` needs {need}");
    }
    is_there
}

pub fn is_root() -> bool {
    // SAFETY: it takes nothing and cannot fail.
    unsafe { libc::geteuid() == 0 }
}
