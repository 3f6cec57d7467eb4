//! Compiles the C side of the benchmarks.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "mpi")]
    compile_baselines();
}

#[cfg(feature = "mpi")]
fn compile_baselines() {
    const SOURCES: [&str; 2] = ["src/bin/messages/baseline.c", "src/bin/grids/in_c.c"];
    SOURCES.iter().for_each(|it| println!("cargo::rerun-if-changed={it}"));
    println!("cargo::rerun-if-env-changed=MPICC");
    // hetero's own build script says what to do about a missing library.
    if let Ok(library) = build_probe_mpi::probe() {
        cc::Build::new().files(SOURCES).includes(library.include_paths).compile("baseline");
    }
}
