//! What the doctor looks at. Each check tries the thing itself, not a package database.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Result, anyhow, ensure};
use hetero::{Backend, Device, DeviceInfo, ErrorKind, cuda};
use hetero_launch::{capture, oclgrind};

use super::mpi;
use super::packages::Need;
use crate::shell;

/// No check should come near this.
pub const LIMIT: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug)]
pub enum Verdict {
    Good,
    /// Worth knowing, but no obstacle.
    Note,
    /// A package would mend it.
    Missing(Need),
    /// No package would.
    Broken,
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Self::Good => "ok",
            Self::Note => "note",
            Self::Missing(_) => "missing",
            Self::Broken => "broken",
        }
    }

    pub fn is_failure(self) -> bool {
        matches!(self, Self::Missing(_) | Self::Broken)
    }
}

#[derive(Debug)]
pub struct Finding {
    pub subject: &'static str,
    pub verdict: Verdict,
    pub detail: String,
}

impl Finding {
    /// Good, or else `otherwise`.
    pub fn new(subject: &'static str, outcome: Result<String>, otherwise: Verdict) -> Self {
        match outcome {
            Ok(detail) => Self { subject, verdict: Verdict::Good, detail },
            Err(error) => {
                // The doctor gives its own advice, once, at the end.
                let error = format!("{error:#}");
                let detail = error.split("\nhelp: ").next().unwrap_or_default().to_owned();
                Self { subject, verdict: otherwise, detail }
            }
        }
    }
}

pub fn all(contributor: bool) -> Vec<Finding> {
    // Installing cannot help while a variable points somewhere else.
    let unless_set = |variable, need| match env::var_os(variable) {
        Some(_) => Verdict::Broken,
        None => Verdict::Missing(need),
    };
    let mut findings = vec![
        Finding::new("C compiler", compiler(), unless_set("CC", Need::Compiler)),
        Finding::new("libclang", libclang(), unless_set("LIBCLANG_PATH", Need::Libclang)),
    ];
    findings.extend(mpi::check(unless_set("MPICC", Need::OpenMpi)));
    findings.extend(devices(unless_set("OCL_ICD_VENDORS", Need::OpenCl)));

    let driver = oclgrind::driver().map(|driver| driver.display().to_string());
    let driver = driver.ok_or(anyhow!("not installed, so `--check` passes over kernels"));
    let absence = if contributor { Verdict::Missing(Need::Oclgrind) } else { Verdict::Note };
    findings.push(Finding::new("Oclgrind", driver, absence));
    if contributor {
        let tools = [
            ("Open MPI", mpi::beside_others("openmpi"), Need::OpenMpi),
            ("MPICH", mpi::beside_others("mpich"), Need::Mpich),
            ("shellcheck", located("shellcheck"), Need::Shellcheck),
            ("valgrind", located("valgrind"), Need::Valgrind),
            ("libfabric", shared_library("libfabric.so.1"), Need::Libfabric),
            ("rusticl", shared_library("libRusticlOpenCL.so.1"), Need::Rusticl),
            ("g++", located("g++"), Need::CxxCompiler),
            ("NumPy", numpy(), Need::NumPy),
        ];
        findings
            .extend(tools.map(|(name, it, need)| Finding::new(name, it, Verdict::Missing(need))));
    }
    findings
}

fn compiler() -> Result<String> {
    let compiler = env::var("CC").unwrap_or("cc".to_owned());
    let mut words = compiler.split_whitespace();
    let program = words.next().unwrap_or("cc");
    let mut command = Command::new(program);
    command.args(words);
    compile(command, "#include <stdio.h>\nint main(void) {}\n", &[], tempfile::tempdir()?.path())?;
    located(program)
}

fn libclang() -> Result<String> {
    let library = clang_sys::load_manually()
        .map_err(|_| anyhow!("none was found{}", place("LIBCLANG_PATH")))?;
    let library = library.path();
    // Other packages bring the library without them, and neither `mpi` nor a kernel builds so.
    let beside = [library, &library.canonicalize()?].map(|it| it.with_file_name("clang"));
    let dirs = beside.into_iter().chain(["/usr/lib/clang".into()]);
    let mut versions = dirs.filter_map(|dir| fs::read_dir(dir).ok()).flatten().flatten();
    ensure!(
        versions.any(|version| version.path().join("include/opencl-c-base.h").is_file()),
        "{} lacks clang's own headers",
        library.display()
    );
    Ok(library.display().to_string())
}

/// `absence` is the verdict if there is none, in either back end.
fn devices(absence: Verdict) -> Vec<Finding> {
    let list = match Device::list() {
        Err(error) if error.kind() != ErrorKind::Unavailable => {
            return vec![Finding::new("OpenCL", Err(error.into()), Verdict::Broken)];
        }
        list => list.unwrap_or_default(),
    };
    let has = |backend| list.iter().any(|it| it.backend == backend);
    let mut findings = Vec::from_iter(list.iter().enumerate().map(describe));
    if !has(Backend::OpenCl) {
        let error = anyhow!("no driver{} offers a device", place("OCL_ICD_VENDORS"));
        let verdict = if has(Backend::Cuda) { Verdict::Note } else { absence };
        findings.push(Finding::new("OpenCL", Err(error), verdict));
    }
    // CUDA is optional, and no package of the system's brings it, so these keep their advice.
    for (subject, version) in
        [("CUDA driver", cuda::driver_version()), ("NVRTC", cuda::nvrtc_version())]
    {
        let (verdict, detail) = match version {
            Ok(version) => (Verdict::Good, format!("CUDA {version}")),
            Err(error) => {
                (Verdict::Note, error.to_string().replace("\nhelp: ", "\nfor the feature `cuda`, "))
            }
        };
        findings.push(Finding { subject, verdict, detail });
    }
    findings
}

fn describe((index, device): (usize, &DeviceInfo)) -> Finding {
    let DeviceInfo { name, platform, version, kind, .. } = device;
    let memory = device.memory as f64 / f64::from(1 << 30);
    let double = if device.double { "`double`" } else { "no `double`" };
    let (subject, pipes) = match (device.backend, device.native_pipes) {
        (Backend::Cuda, _) => ("CUDA device", "no"),
        (_, true) => ("OpenCL device", "native"),
        (_, false) => ("OpenCL device", "emulated"),
    };
    let (units, group, local) =
        (device.compute_units, device.max_group_size, device.local_memory >> 10);
    let lanes =
        device.sub_group_size.map(|it| format!(" in sub-groups of {it}")).unwrap_or_default();
    let extensions = device.extensions.len();
    let detail = format!(
        "{index} is {name} ({kind:?}, {platform})\n{version}\n{memory:.1} GiB, {double}, {pipes} pipes\n\
         {units} compute units, groups of up to {group}{lanes}, {local} KiB of local memory, {extensions} extensions"
    );
    Finding { subject, verdict: Verdict::Good, detail }
}

/// Where `variable` has sent a search, if it is set.
fn place(variable: &str) -> String {
    env::var(variable).map(|dir| format!(" in {variable} (`{dir}`)")).unwrap_or_default()
}

pub fn located(program: &str) -> Result<String> {
    let path = which::which(program).map_err(|_| anyhow!("`{program}` was not found"))?;
    Ok(path.display().to_string())
}

/// Where the linker would find the library `name`.
fn shared_library(name: &str) -> Result<String> {
    let mut command = Command::new("cc");
    command.arg(format!("-print-file-name={name}"));
    // The compiler repeats a name that it cannot find.
    let path = PathBuf::from(capture(command, LIMIT)?.stdout.trim_end());
    ensure!(path.is_absolute(), "`{name}` was not found");
    Ok(path.canonicalize()?.display().to_string())
}

/// Builds a C program in `dir`, with `flags` after its source.
pub fn compile(
    mut compiler: Command,
    source: &str,
    flags: &[String],
    dir: &Path,
) -> Result<PathBuf> {
    let (file, program) = (dir.join("probe.c"), dir.join("probe"));
    fs::write(&file, source)?;
    let name = shell::display(&compiler);
    compiler.arg(file).arg("-o").arg(&program).args(flags);
    let finished = capture(compiler, LIMIT)?;
    ensure!(finished.code == Some(0), "`{name}` cannot build a program:\n{}", finished.stderr);
    Ok(program)
}

/// The system's own Python is the one that its packages are for.
fn numpy() -> Result<String> {
    let found = Command::new("/usr/bin/python3").args(["-c", "import numpy"]).output();
    ensure!(found.is_ok_and(|it| it.status.success()), "/usr/bin/python3 cannot import it");
    Ok("for /usr/bin/python3".into())
}
