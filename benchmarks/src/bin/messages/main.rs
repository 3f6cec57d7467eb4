//! Times messages between two ranks, beside hand-written C and the `mpi` crate.
//!
//! Arguments choose tables by words of their titles: `messages padded persistent`.

mod baseline;
mod elements;
mod patterns;

use std::env;
use std::error::Error;

use elements::{Element, Labelled, Reading};
use hetero::Comm;
use hetero::mpi::{Wire, interop};
use hetero::ops::{Max, Sum};
use hetero_benchmarks::{Samples, Target, become_ranks};
use patterns::{Case, Times};

const PADDED_LENS: [usize; 5] = [16, 1 << 8, 1 << 12, 1 << 16, 1 << 20];
const PLAIN_LENS: [usize; 6] = [1, 16, 1 << 8, 1 << 12, 1 << 16, 1 << 20];
const GAIN_OVER_MPI_CRATE: Target = Target::AtLeast(2.0);
const COST_OVER_C: Target = Target::AtMost(1.1);

fn main() -> Result<(), Box<dyn Error>> {
    become_ranks(2)?;
    // The `mpi` crate's derive works only if that crate has started MPI.
    let universe = mpi::initialize().ok_or("MPI has been started already")?;
    let their_world = universe.world();
    let world = interop::adopt(&universe, &their_world)?;
    world.set_wire(Wire::Packed);

    let library = mpi::environment::library_version()?;
    let library = library.split([',', '\n']).next().unwrap_or_default();
    let gain = Target::AtLeast(if library.contains("Open MPI") { 2.0 } else { 3.0 });
    print(&world, library);

    // SAFETY: MPI is running.
    unsafe { baseline::baseline_begin() };
    for (name, pattern) in patterns::<Labelled<Reading>>() {
        padded_table(&world, name, pattern, gain);
    }
    for (name, pattern) in patterns::<f64>() {
        plain_table(&world, name, pattern);
    }
    reduction_table(&world, "sum", |case| case.all_reduce(Sum, false));
    reduction_table(&world, "max", |case| case.all_reduce(Max, true));
    // SAFETY: MPI is still running, and the baseline is not used again.
    unsafe { baseline::baseline_end() };
    Ok(())
}

type Pattern = fn(&Comm, usize) -> Times;

fn patterns<T: Element>() -> [(&'static str, Pattern); 3] {
    [
        ("send", |world, len| Case::new::<T>(world, len).send::<T>()),
        ("persistent", |world, len| Case::new::<T>(world, len).persistent::<T>()),
        ("all-to-all", |world, len| Case::new::<T>(world, len).all_to_all::<T>()),
    ]
}

fn padded_table(world: &Comm, name: &str, pattern: Pattern, gain: Target) {
    let title = format!("padded structs, {name}");
    if !is_chosen(&title) {
        return;
    }
    print(world, &format!("\n{title}: C/hetero {gain}, crate/hetero {GAIN_OVER_MPI_CRATE}"));
    print_row(
        world,
        ["count", "hetero us", "C us", "raw us", "C/hetero", "crate/hetero", "hetero/raw"],
    );
    for len in PADDED_LENS {
        let Times { hetero, c_typed, c_raw, mpi_crate } = pattern(world, len);
        let over_crate = mpi_crate.map(|it| GAIN_OVER_MPI_CRATE.judge(it.over(&hetero)));
        print_row(
            world,
            [
                len.to_string(),
                micros(hetero.median()),
                micros(c_typed.median()),
                micros(c_raw.median()),
                gain.judge(c_typed.over(&hetero)),
                over_crate.unwrap_or_default(),
                format!("{:.2}", hetero.over(&c_raw)),
            ],
        );
    }
}

fn plain_table(world: &Comm, name: &str, pattern: Pattern) {
    let title = format!("plain doubles, {name}");
    if !is_chosen(&title) {
        return;
    }
    print(world, &format!("\n{title}: hetero/C {COST_OVER_C}"));
    print_row(world, ["count", "hetero us", "C us", "hetero/C", "hetero/crate"]);
    for len in PLAIN_LENS {
        let Times { hetero, c_typed, mpi_crate, .. } = pattern(world, len);
        print_row(
            world,
            [
                len.to_string(),
                micros(hetero.median()),
                micros(c_typed.median()),
                COST_OVER_C.judge(hetero.over(&c_typed)),
                mpi_crate.map(|it| format!("{:.2}", hetero.over(&it))).unwrap_or_default(),
            ],
        );
    }
}

fn reduction_table(world: &Comm, name: &str, times: fn(Case) -> [Samples; 2]) {
    let title = format!("all-reduce, {name}");
    if !is_chosen(&title) {
        return;
    }
    print(world, &format!("\n{title}"));
    print_row(world, ["count", "hetero us", "C us", "hetero/C"]);
    for len in PLAIN_LENS {
        let [hetero, c] = times(Case::new::<f64>(world, len));
        let ratio = format!("{:.2}", hetero.over(&c));
        print_row(world, [len.to_string(), micros(hetero.median()), micros(c.median()), ratio]);
    }
}

fn is_chosen(title: &str) -> bool {
    env::args().skip(1).all(|word| title.contains(&word))
}

fn micros(seconds: f64) -> String {
    format!("{:.3}", seconds * 1e6)
}

fn print_row<const N: usize>(world: &Comm, cells: [impl AsRef<str>; N]) {
    print(world, cells.map(|cell| format!("{:>14}", cell.as_ref())).concat().trim_end());
}

fn print(world: &Comm, line: &str) {
    if world.rank() == 0 {
        println!("{line}");
    }
}
