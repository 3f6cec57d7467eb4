//! The MPI library that a build would find, tried with its launcher on two ranks.

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use hetero_launch::{Family, Job, Launcher, Library};

use super::checks::{Finding, LIMIT, Verdict, compile, located};
use super::packages::Need;
use crate::selected_mpi::Search;

const PROBE: &str = include_str!("probe.c");

/// `absence` is the verdict if there is no library.
pub fn check(absence: Verdict) -> Vec<Finding> {
    let (library, link_flags) = match selected() {
        Ok(found) => found,
        Err(error) => return vec![Finding::new("MPI", Err(error), absence)],
    };
    let launcher = match library.mpiexec() {
        Ok(launcher) => launcher,
        Err(error) => {
            let need =
                if library.family() == Family::OpenMpi { Need::OpenMpi } else { Need::Mpich };
            return vec![Finding::new("MPI launcher", Err(error.into()), Verdict::Missing(need))];
        }
    };
    let job = two_ranks(&library, &link_flags, &launcher);
    let mut findings = vec![Finding::new("MPI", job, Verdict::Broken)];
    if let (Ok(plain), Err(_)) = (located("mpiexec"), library.named_launcher("mpiexec")) {
        let detail =
            format!("{plain} belongs to another library, so start jobs with `cargo hetero`");
        findings.push(Finding { subject: "MPI launcher", verdict: Verdict::Note, detail });
    }
    findings
}

/// The library, and the flags that build a C program with it.
fn selected() -> Result<(Library, Vec<String>)> {
    if let Ok(wrapper) = env::var("MPICC") {
        located(&wrapper).context("MPICC names no program")?;
    }
    // Debian has wrappers, but no header, when only a launcher is installed.
    let has_header = |dirs: &[_]| {
        dirs.is_empty() || dirs.iter().any(|dir: &std::path::PathBuf| dir.join("mpi.h").exists())
    };
    let found = Search::start()?.finish();
    let found = found.filter(|it| !it.libs.is_empty() && has_header(&it.include_dirs));
    let found = found.context("no library was found through `mpicc` or pkg-config")?;
    let flags = (found.include_dirs.iter().map(|dir| format!("-I{}", dir.display())))
        .chain(found.lib_dirs.iter().map(|dir| format!("-L{}", dir.display())))
        .chain(found.libs.iter().map(|name| format!("-l{name}")))
        .collect();
    let compiler = found.wrapper.and_then(|wrapper| which::which(wrapper).ok());
    Ok((Library { compiler, include_dirs: found.include_dirs, lib_dirs: found.lib_dirs }, flags))
}

fn two_ranks(library: &Library, link_flags: &[String], launcher: &Launcher) -> Result<String> {
    let dir = tempfile::tempdir()?;
    let compiler = Command::new(library.compiler.as_deref().unwrap_or(Path::new("cc")));
    let mut job = Job::new(compile(compiler, PROBE, link_flags, dir.path())?, 2);
    // The temporary folder is on this host alone, even inside an allocation.
    job.spread.hosts = vec![hetero_launch::Host { name: "localhost".to_owned(), slots: 2 }];
    library.add_to_search_path(&mut job.env);
    let finished = job.capture(launcher, LIMIT)?;

    let launcher = launcher.program.display();
    ensure!(finished.code == Some(0), "{launcher} cannot run two ranks:\n{}", finished.stderr);
    let version = finished.stdout.lines().find_map(|line| line.strip_prefix("2 ranks of "));
    let version = version.with_context(|| {
        format!("{launcher} starts ranks that do not find each other:\n{}", finished.stdout)
    })?;
    let words: Vec<_> = version.split_whitespace().filter(|word| *word != "Version:").collect();
    Ok(format!("{}; two ranks ran under {launcher}", words.join(" ")))
}

/// A library under the names that Debian gives it so that several can be installed.
pub fn beside_others(suffix: &str) -> Result<String> {
    let wrapper = located(&format!("mpicc.{suffix}"))?;
    located(&format!("mpiexec.{suffix}"))?;
    compile(Command::new(&wrapper), PROBE, &[], tempfile::tempdir()?.path())?;
    Ok(wrapper)
}
