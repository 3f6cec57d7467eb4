//! Compiles the C side of the benchmarks.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "mpi")]
    compile_message_baseline();
}

#[cfg(feature = "mpi")]
fn compile_message_baseline() {
    const SOURCE: &str = "src/bin/messages/baseline.c";
    println!("cargo::rerun-if-changed={SOURCE}");
    println!("cargo::rerun-if-env-changed=MPICC");
    // hetero's own build script says what to do about a missing library.
    if let Ok(library) = build_probe_mpi::probe() {
        cc::Build::new().file(SOURCE).includes(library.include_paths).compile("baseline");
    }
}
