//! The variables that Open MPI takes to other hosts. It takes only those that are named, where
//! the other launchers take all.

use std::collections::BTreeSet;
use std::env;
use std::ffi::{OsStr, OsString};
use std::process::Command;

use crate::library::search_path;
use crate::{Launcher, process};

const PREFIXES: [&str; 7] =
    ["HETERO_", "RUST_", "OCL_ICD_", "POCL_", "CUDA_HOME", "CUDA_PATH", "CUDA_LAUNCH_"];
/// It has one of the prefixes, but only rustup reads it.
const RUSTUPS: &str = "RUST_RECURSION_COUNT";
const SEARCH_PATH: &str = "LD_LIBRARY_PATH";

/// Names the variables that `command` sets, and those of this process that ranks may need.
pub(super) fn variables(launcher: &Launcher, command: &mut Command) {
    let mut names: BTreeSet<_> = command.get_envs().map(|(name, _)| name.to_owned()).collect();
    for (name, value) in env::vars_os().filter(|(name, _)| is_for_ranks(name)) {
        if names.insert(name.clone()) {
            // A job script may not inherit it, and Open MPI warns of a name without a value.
            command.env(name, value);
        }
    }
    // Its value is left to the script, whose modules add to it.
    if !search_path(env::var_os(SEARCH_PATH)).is_empty() {
        names.insert(SEARCH_PATH.into());
    }

    // Version 4 refuses `-x` where there is a list already.
    match parameter("mca_base_env_list", launcher, command) {
        Some(mut list) => {
            let delimiter = parameter("mca_base_env_list_delimiter", launcher, command);
            let delimiter = delimiter.unwrap_or(";".into());
            list.extend(names.iter().flat_map(|name| [&*delimiter, name]));
            command.env("OMPI_MCA_mca_base_env_list", list)
        }
        None => command.args(names.iter().flat_map(|name| ["-x".as_ref(), name.as_os_str()])),
    };
}

fn is_for_ranks(variable: &OsStr) -> bool {
    let has = |prefix: &&str| variable.as_encoded_bytes().starts_with(prefix.as_bytes());
    variable != RUSTUPS && PREFIXES.iter().any(has)
}

/// A parameter as `command` will find it, in a variable or else in one of Open MPI's files.
fn parameter(name: &str, launcher: &Launcher, command: &Command) -> Option<OsString> {
    let variable = format!("OMPI_MCA_{name}");
    let own = || command.get_envs().filter_map(|(name, value)| Some((name, value?)));
    let from_files = || {
        let mut info = Command::new(launcher.program.with_file_name("ompi_info"));
        info.args(["--parsable", "--level", "9", "--param", "mca", "base"]).envs(own());
        let (answer, start) = (process::answer(&mut info).ok()?, format!(":param:{name}:value:"));
        let (_, value) = answer.lines().find_map(|line| line.split_once(&start))?;
        // A value that holds a colon is quoted.
        let unquoted = value.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
        Some(unquoted.unwrap_or(value).into())
    };
    let set = own().find(|(name, _)| **name == *variable).map(|(_, value)| value.to_owned());
    set.or_else(|| env::var_os(&variable)).or_else(from_files).filter(|it| !it.is_empty())
}
