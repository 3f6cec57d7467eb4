//! Mistakes that must not compile, one to a file in `cases/<topic>/`.
//!
//! A comment `//~ text` demands an error on its line that contains `text`: hetero's own words or an
//! error code, never a compiler's wording. `//~? text` demands one that points into hetero, as a
//! failed assertion in generic code does. Any other error fails the case.
//!
//! This folder stands in for the package's, so a case names a file as `cases/<topic>/<file>`.

mod rustc;

use std::path::{Path, PathBuf};
use std::{fs, thread};

use rustc::{Diagnostic, Rustc};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/compile_fail");

#[test]
fn datatypes() {
    check_topic("datatypes", "Datatype");
}

#[test]
#[cfg(feature = "mpi")]
fn mpi() {
    check_topic("mpi", "Comm");
}

#[test]
#[cfg(feature = "opencl")]
fn kernels() {
    check_topic("kernels", "Device");
}

#[test]
#[cfg(feature = "opencl")]
fn pipes() {
    check_topic("pipes", "Device");
}

#[test]
#[cfg(feature = "opencl")]
fn ops() {
    check_topic("ops", "Device");
}

/// The one case that must compile.
#[test]
#[cfg(feature = "mpi")]
fn macros_work_with_the_crate_renamed_and_the_prelude_off() {
    let mut rustc = Rustc::with_hetero_that_has("Comm");
    rustc.name = "toolkit";
    let errors = rustc.errors(&Path::new(FOLDER).join("cases/renamed.rs"));
    assert!(errors.is_empty(), "{}", errors.iter().map(|it| &*it.rendered).collect::<String>());
}

/// `item` is one of hetero's that shows the topic's feature to be on.
fn check_topic(topic: &str, item: &str) {
    let rustc = Rustc::with_hetero_that_has(item);
    let entries = fs::read_dir(Path::new(FOLDER).join("cases").join(topic)).unwrap();
    let mut cases: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    cases.retain(|path| path.extension().is_some_and(|it| it == "rs"));
    assert!(!cases.is_empty(), "`{topic}` has no cases");

    let threads = thread::available_parallelism().map_or(1, usize::from);
    let check =
        |cases: &[PathBuf]| cases.iter().flat_map(|it| faults(&rustc, it)).collect::<Vec<_>>();
    let faults: Vec<String> = thread::scope(|scope| {
        let shares = cases.chunks(cases.len().div_ceil(threads));
        let workers: Vec<_> = shares.map(|share| scope.spawn(move || check(share))).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

/// The ways in which a case's errors differ from what it demands.
fn faults(rustc: &Rustc, case: &Path) -> Vec<String> {
    let (source, errors) = (fs::read_to_string(case).unwrap(), rustc.errors(case));
    let demands = demands(&source);
    assert!(!demands.is_empty(), "{} demands no error", case.display());

    let mut faults = Vec::new();
    for &(line, text) in &demands {
        let here: Vec<_> = errors.iter().filter(|error| error.is_at(line)).collect();
        if !here.iter().any(|error| error.words.contains(text)) {
            let found: String = here.iter().map(|error| &*error.rendered).collect();
            let place = format!("{}:{}", case.display(), line.unwrap_or(1));
            faults.push(format!("{place}: no error says `{text}`\n{found}"));
        }
    }
    let is_demanded = |error: &Diagnostic| demands.iter().any(|&(line, _)| error.is_at(line));
    for error in errors.iter().filter(|error| !is_demanded(error)) {
        faults.push(format!(
            "{}: an error that is not demanded\n{}",
            case.display(),
            error.rendered
        ));
    }
    faults
}

/// Each demanded text, with its line if it has one.
fn demands(source: &str) -> Vec<(Option<u64>, &str)> {
    let marks = (1..).zip(source.lines()).flat_map(|(line, text)| {
        text.split("//~").skip(1).map(move |mark| match mark.strip_prefix('?') {
            Some(text) => (None, text.trim()),
            None => (Some(line), mark.trim()),
        })
    });
    marks.collect()
}
