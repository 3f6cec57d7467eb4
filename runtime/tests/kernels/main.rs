//! `#[hetero::kernels]` and its bindings, on the default device and again on other drivers.

#![cfg(feature = "opencl")]
#![allow(clippy::undocumented_unsafe_blocks, reason = "Oclgrind checks every launch")]

#[path = "../drivers/mod.rs"]
mod drivers;

mod attributes;
mod buffers;
mod devices;
mod generated;
mod images;
mod launches;
mod project;
mod sources;
mod struct_copies;
mod types;
mod values;
mod vendors;

use hetero::{ErrorKind, Result};

/// Checks that `result` is an error of this kind, which has all of `words`.
#[track_caller]
fn refused<T>(result: Result<T>, kind: ErrorKind, words: &[&str]) {
    let Err(error) = result else { panic!("it succeeded") };
    let has_words = words.iter().all(|word| error.to_string().contains(word));
    assert!(error.kind() == kind && has_words, "{:?}: {error}", error.kind());
}

mod again {
    use crate::drivers::{self, rerun};

    const PORTABLE: [&str; 10] = [
        "attributes::a_required_group",
        "buffers::",
        "generated::",
        "images::",
        "launches::",
        "sources::",
        "struct_copies::",
        "types::",
        "values::",
        "vendors::",
    ];

    #[test]
    fn on_intels_runtime() {
        drivers::intel("auto").into_iter().for_each(|variables| rerun(variables, &PORTABLE));
    }

    #[test]
    fn on_rusticl() {
        // The tests of types need `double`.
        let arguments = [&PORTABLE[..], &["--skip", "types::"]].concat();
        drivers::rusticl().into_iter().for_each(|variables| rerun(variables, &arguments));
    }

    #[test]
    fn under_oclgrind() {
        // Oclgrind cannot take launches from several threads.
        let arguments = [&PORTABLE[..], &["--skip", "threads", "--test-threads=1"]].concat();
        drivers::oclgrind().into_iter().for_each(|variables| rerun(variables, &arguments));
    }
}
