//! Finds the MPI library before the `mpi` crate does: to say plainly what is missing, and to
//! record where the library is, so that jobs start with the launcher that belongs to it.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "mpi")]
    if let Err(problem) = mpi::record() {
        println!("cargo::error={problem}");
    }
}

#[cfg(feature = "mpi")]
mod mpi {
    use std::error::Error;
    use std::path::Path;
    use std::{env, fs};

    const NO_MPI: &str = "no MPI library was found: run `cargo hetero doctor --install`, \
        or set MPICC to the compiler wrapper of the one to use";
    const NO_LIBCLANG: &str = "libclang was not found: run `cargo hetero doctor --install`, \
        or set LIBCLANG_PATH to its folder";
    const STALE: &str = "the MPI library has changed, and the `mpi` crate is still linked to the \
        old one: run `cargo clean -p mpi-sys -p hetero` with this build's profile, \
        or use `cargo hetero run`, which does";

    pub fn record() -> Result<(), Box<dyn Error>> {
        for variable in ["MPICC", "MPI_PKG_CONFIG", "CRAY_MPICH_DIR"] {
            println!("cargo::rerun-if-env-changed={variable}");
        }
        let library = build_probe_mpi::probe().map_err(|_| NO_MPI)?;
        // The probe passes over a wrapper that it cannot run, and takes some other library.
        if let Ok(wrapper) = env::var("MPICC")
            && which::which(&wrapper).is_err()
        {
            return Err(format!("MPICC is `{wrapper}`, but there is no such program").into());
        }
        // Debian leaves a wrapper that names no library when only the launcher is installed.
        if library.libs.is_empty() {
            return Err(NO_MPI.into());
        }
        clang_sys::load_manually().map_err(|_| NO_LIBCLANG)?;

        let found = format!(
            "cargo::rustc-env=HETERO_MPI_INCLUDE_DIRS={}\ncargo::rustc-env=HETERO_MPI_LIB_DIRS={}",
            env::join_paths(&library.include_paths)?.display(),
            env::join_paths(&library.lib_paths)?.display(),
        );
        // `mpi-sys` does not watch the variables above, and nothing here can make it run again.
        let record = Path::new(&env::var("OUT_DIR")?).join("library");
        let linked = fs::read_to_string(&record).unwrap_or_else(|_| found.clone());
        if linked != found {
            // `cargo hetero` sees the difference in what is printed below, and builds afresh.
            env::var_os("HETERO_RELINKS").ok_or(STALE)?;
            println!("cargo::rerun-if-changed=always, since no file has this name");
        }
        fs::write(record, &linked)?;
        println!("{linked}");
        // The `PATH` may be another by the time a job starts.
        let compiler = library.mpicc.and_then(|it| which::which(it).ok()).unwrap_or_default();
        println!("cargo::rustc-env=HETERO_MPI_COMPILER={}", compiler.display());
        Ok(())
    }
}
