//! Mistakes that must not compile, one to a file in `cases/<topic>/`, run by `ui_test`.
//!
//! Each line with errors has one comment: `//~ ERROR: text` or `//~ ERROR: /regex/` for hetero's own
//! words, or a code such as `//~ E0277`, and never a compiler's wording. `//@error-in-other-file: text`
//! is for an error that points into hetero, as a failed assertion in generic code does.
//!
//! This folder stands in for the package's, so a case names a file as `cases/<topic>/<file>`.

use std::path::{Path, PathBuf};
use std::{env, fs};

use ui_test::custom_flags::edition::Edition;
use ui_test::diagnostics::rustc::rustc_diagnostics_extractor;
use ui_test::diagnostics::{Diagnostics, Level, Message};
use ui_test::status_emitter::Text;
use ui_test::{Config, default_file_filter, ignore_output_conflict, run_tests_generic};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/compile_fail");

#[test]
fn datatypes() {
    check("datatypes", "hetero");
}

#[test]
#[cfg(feature = "mpi")]
fn mpi() {
    check("mpi", "hetero");
}

#[test]
#[cfg(feature = "opencl")]
fn kernels() {
    check("kernels", "hetero");
}

#[test]
#[cfg(feature = "cuda")]
fn cuda() {
    check("cuda", "hetero");
}

#[test]
#[cfg(feature = "opencl")]
fn pipes() {
    check("pipes", "hetero");
}

#[test]
#[cfg(feature = "opencl")]
fn ops() {
    check("ops", "hetero");
}

#[test]
#[cfg(all(feature = "mpi", feature = "opencl"))]
fn macros_work_through_a_re_export() {
    check("re_exported.rs", "toolkit");
}

/// Like the one above, this must compile.
#[test]
#[cfg(feature = "mpi")]
fn macros_work_with_the_crate_renamed_and_the_prelude_off() {
    check("renamed.rs", "toolkit");
}

/// Checks the cases at `path`, which know hetero as `name`.
fn check(path: &str, name: &str) {
    let cases = Path::new(FOLDER).join("cases").join(path);
    assert!(cases.exists(), "there are no cases `{path}`");
    let output = tempfile::tempdir().unwrap();
    let mut config = Config {
        out_dir: output.path().to_owned(),
        diagnostic_extractor: one_error_for_each_line,
        output_conflict_handling: ignore_output_conflict,
        ..Config::rustc(cases)
    };
    let defaults = config.comment_defaults.base();
    defaults.custom.clear();
    defaults.set_custom("edition", Edition("2024".into()));

    let hetero = linked_hetero();
    let flags = [
        // Assertions in generic code are evaluated only when code is generated.
        "--emit=llvm-bc".to_owned(),
        "-Awarnings".to_owned(),
        format!("--extern={name}={}", hetero.display()),
        format!("-Ldependency={}", hetero.parent().unwrap().display()),
    ];
    config.program.args.extend(flags.map(Into::into));
    config.program.envs.push(("CARGO_MANIFEST_DIR".into(), Some(FOLDER.into())));
    run_tests_generic(vec![config], default_file_filter, |_, _| (), Text::quiet()).unwrap();
}

/// Builds with other features lie beside the one that cargo has just made, which is used so that
/// nothing is built twice. The newest with this test's modules is no older than that one.
fn linked_hetero() -> PathBuf {
    let modules = [
        ("src/mpi/", cfg!(feature = "mpi")),
        ("src/device/opencl/", cfg!(feature = "opencl")),
        ("src/device/cuda/", cfg!(feature = "cuda")),
    ];
    let has_the_same_modules = |library: &PathBuf| {
        let name = library.file_name().unwrap().to_string_lossy();
        let Some(hash) = name.strip_prefix("libhetero-").and_then(|it| it.strip_suffix(".rlib"))
        else {
            return false;
        };
        let sources = fs::read_to_string(library.with_file_name(format!("hetero-{hash}.d")));
        sources.is_ok_and(|it| modules.iter().all(|&(module, is_on)| it.contains(module) == is_on))
    };
    let beside = fs::read_dir(env::current_exe().unwrap().parent().unwrap()).unwrap();
    let builds = beside.map(|entry| entry.unwrap().path()).filter(has_the_same_modules);
    builds.max_by_key(|it| it.metadata().unwrap().modified().unwrap()).expect("no build of hetero")
}

/// How many errors rustc makes of one mistake, and which words go into notes, is its own affair.
fn one_error_for_each_line(case: &Path, stderr: &[u8]) -> Diagnostics {
    let mut found = rustc_diagnostics_extractor(case, stderr);
    for messages in found.messages.iter_mut().chain([&mut found.messages_from_unknown_file_or_line])
    {
        let words = |it: &Message| format!("{} {}\n", it.code.as_deref().unwrap_or(""), it.message);
        let message = messages.iter().map(words).collect();
        let first = messages.drain(..).find(|it| it.level >= Level::Error);
        messages.extend(first.map(|first| Message { message, ..first }));
    }
    found
}
