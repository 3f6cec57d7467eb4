//! Projects that depend on hetero. They share one target folder, which outlives a test run.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::{Line, assert_says, has, hetero, read, write};

const MPICH: &str = "mpicc.mpich";

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("cli").join(name)
}

pub fn shared_target() -> PathBuf {
    scratch("target")
}

/// Gives a project the versions that are downloaded already.
pub fn lock_as_the_checkout(project: &Path) {
    write(project.join("Cargo.lock"), &read(checkout().join("Cargo.lock")));
}

/// The program in `probe/`, built. Its ranks print what they see.
pub struct Probe {
    pub folder: PathBuf,
    target: PathBuf,
    compiler: Option<&'static str>,
}

impl Probe {
    /// Linked to the machine's default MPI.
    pub fn get() -> &'static Self {
        static PROBE: LazyLock<Probe> = LazyLock::new(|| {
            let probe = Probe { folder: scratch("probe"), target: shared_target(), compiler: None };
            let _alone = exclude_other_processes(&scratch("probe.lock"));
            probe.write_sources();
            probe.hetero("run --dry-run").succeeds();
            probe
        });
        &PROBE
    }

    /// Linked to Open MPI at first, and then to MPICH by a change of `MPICC`, which plain cargo
    /// must not build past.
    pub fn relinked() -> Option<&'static Self> {
        static PROBE: LazyLock<Probe> = LazyLock::new(|| {
            let Probe { folder, target: original, .. } = Probe::get();
            let (folder, target) = (folder.clone(), scratch("target-mpich"));
            let probe = Probe { folder, target, compiler: Some(MPICH) };
            let _alone = exclude_other_processes(&scratch("relinked.lock"));
            // Under nextest each test is a process, and only a run's first may start afresh.
            let (run, stamp) = (std::env::var("NEXTEST_RUN_ID").ok(), probe.target.join("run"));
            if run.is_none() || fs::read_to_string(&stamp).ok() != run {
                probe.start_from(original);
                let cargo = Line::new(env!("CARGO"), &probe.folder).arg("build");
                probe.selecting(cargo).fails_saying(&["has changed", "cargo clean -p mpi-sys"]);
                assert_says(&probe.hetero("run --dry-run").exits(0).stderr, &["Relinking"]);
                write(stamp, &run.unwrap_or_default());
            }
            probe
        });
        let resolved = |name| which::which(name).ok().and_then(|it| it.canonicalize().ok());
        let has_both = resolved("mpicc.openmpi").is_some()
            && resolved("mpicc.openmpi") == resolved("mpicc")
            && which::which(MPICH).is_ok();
        has("Open MPI as `mpicc`, and MPICH as `mpicc.mpich`", has_both).then(|| &*PROBE)
    }

    /// One for each MPI.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        [Self::get()].into_iter().chain(std::iter::once_with(Self::relinked).flatten())
    }

    /// `cargo hetero WORDS`, in this project.
    pub fn hetero(&self, words: &str) -> Line {
        self.selecting(hetero(&self.folder, words))
    }

    /// With this one's target folder and MPI.
    fn selecting(&self, line: Line) -> Line {
        let line = line.env("CARGO_TARGET_DIR", &self.target);
        self.compiler.into_iter().fold(line, |line, compiler| line.env("MPICC", compiler))
    }

    /// `mpiexec OPTIONS probe TASK`, with Debian's name for the launcher of this one's MPI.
    pub fn mpiexec(&self, options: &str, task: &str) -> Line {
        let mpiexec = match self.compiler {
            Some(_) => Line::new("mpiexec.mpich", "/"),
            None => Line::new("mpiexec.openmpi", "/").arg("--allow-run-as-root"),
        };
        // Open MPI's jobs would otherwise share a folder, and remove it under each other.
        let own = tempfile::tempdir().unwrap().path().to_owned();
        let mpiexec = mpiexec.on_loopback().env("OMPI_MCA_orte_top_session_dir", own);
        mpiexec.words(options).arg(self.executable()).words(task)
    }

    pub fn executable(&self) -> PathBuf {
        self.target.join("debug/probe")
    }

    fn write_sources(&self) {
        let runtime = toml_edit::Value::from(checkout().join("runtime").to_str().unwrap());
        let manifest = format!(
            "package = {{ name = 'probe', edition = '2024' }}\n\
             dependencies.hetero.path = {runtime}\n\
             dependencies.libc = '0.2'\n\
             [workspace]\n"
        );
        write(self.folder.join("Cargo.toml"), &manifest);
        write(self.folder.join("src/main.rs"), include_str!("../probe/program.rs"));
        write(self.folder.join("src/delays.rs"), include_str!("../probe/delays.rs"));
        write(
            self.folder.join("examples/streams.rs"),
            &read(checkout().join("examples/src/bin/streams.rs")),
        );
        write(self.folder.join("faults.cl"), include_str!("../probe/faults.cl"));
        lock_as_the_checkout(&self.folder);
    }

    /// A copy of another's target folder spares a second cold build.
    fn start_from(&self, original: &Path) {
        let _no_build = exclude_other_processes(&original.join("debug/.cargo-lock"));
        if self.target.exists() {
            fs::remove_dir_all(&self.target).unwrap();
        }
        Line::new("cp", "/").arg("-a").arg(original).arg(&self.target).succeeds();
    }
}

fn exclude_other_processes(path: &Path) -> File {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let file = File::create(path).unwrap();
    file.lock().unwrap();
    file
}
