//! Which variables Open MPI is told to take to other hosts. Those appear only in dry runs.

use tempfile::TempDir;

use crate::support::{Line, Probe, write};

/// Runs what a dry run printed, in a shell that has inherited next to nothing.
fn run_as_script(script: &str, variables: &[(&str, &str)]) -> hetero_launch::Captured {
    let mut shell = Line::new("sh", "/").arg("-c").arg(script);
    shell.0.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    shell.0.envs(variables.iter().copied());
    shell.on_loopback().exits(0)
}

#[test]
fn a_dry_run_holds_what_ranks_need_and_nothing_of_rustups() {
    let line = Probe::get().hetero("run --dry-run variable RUST_LOG").env("RUST_LOG", "info");
    let home = std::env::var("RUSTUP_HOME").unwrap_or("/rustup".to_owned());
    let line = line.env("RUSTUP_HOME", &home).env("RUST_RECURSION_COUNT", "1");
    let script = line.env("LD_LIBRARY_PATH", format!("{home}/toolchains/x/lib:/mine")).succeeds();
    assert!(!script.contains("RUST_RECURSION_COUNT") && !script.contains(&home), "{script}");
    assert!(script.contains("/mine"), "{script}");
    let job = run_as_script(&script, &[]);
    assert_eq!((&*job.stdout, &*job.stderr), ("0: info\n", ""));
}

#[test]
fn a_sites_own_list_of_variables_is_added_to() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("parameters");
    write(&file, "mca_base_env_list = SITE=a:b,OTHER=c\nmca_base_env_list_delimiter = ,\n");
    for site in [
        ("OMPI_MCA_mca_base_env_list", "SITE=a:b"),
        ("OMPI_MCA_mca_base_param_files", file.to_str().unwrap()),
    ] {
        for (name, value) in [("SITE", "0: a:b\n"), ("OURS", "0: x;y,z\n")] {
            let run = |words| {
                let line = Probe::get().hetero(words).words("--env OURS=x;y,z variable").arg(name);
                line.env(site.0, site.1).succeeds()
            };
            assert_eq!(run("run"), value);
            let script = run("run --dry-run");
            // On this host the variable would arrive even if it were not listed.
            assert_eq!(script.matches("OURS").count(), 2 + usize::from(name == "OURS"), "{script}");
            assert_eq!(run_as_script(&script, &[site]).stdout, value);
        }
    }
}
