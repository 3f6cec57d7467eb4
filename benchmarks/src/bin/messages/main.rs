//! Times messages between two ranks, beside hand-written C and the `mpi` crate.
//!
//! Arguments choose tables by words of their titles: `messages padded persistent`.

mod baseline;
mod elements;
mod patterns;

use std::env;
use std::error::Error;
use std::ops::RangeInclusive;

use elements::{Element, Labelled, Reading};
use hetero::Comm;
use hetero::mpi::{Wire, interop};
use hetero::ops::{Max, Sum};
use hetero_benchmarks::{Plot, Samples, Target, become_ranks};
use patterns::{Case, Times};

const PADDED_LENS: [usize; 5] = [16, 1 << 8, 1 << 12, 1 << 16, 1 << 20];
const PLAIN_LENS: [usize; 6] = [1, 16, 1 << 8, 1 << 12, 1 << 16, 1 << 20];
const GAIN_OVER_MPI_CRATE: Target = Target::AtLeast(2.0);
const COST_OVER_C: Target = Target::AtMost(1.1);
const SHORTEST_PERSISTENT_OVER_C: Target = Target::AtMost(1.05);
/// From 64 KiB.
const COST_OVER_RAW: Target = Target::AtMost(1.3);
/// The bytes of an all-reduce to which C may add one of a single value, as a check of its lengths.
const CHECKED_IN_C: RangeInclusive<usize> = 256..=64 << 10;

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

    let mut plot = Plot::default();
    // SAFETY: MPI is running.
    unsafe { baseline::baseline_begin() };
    for (name, pattern) in patterns::<Labelled<Reading>>() {
        padded_table(&world, &mut plot, name, pattern, gain);
    }
    for (name, pattern) in patterns::<f64>() {
        plain_table(&world, &mut plot, name, pattern);
    }
    reduction_table(&world, &mut plot, "sum", |case| case.all_reduce(Sum, false));
    reduction_table(&world, &mut plot, "max", |case| case.all_reduce(Max, true));
    // SAFETY: MPI is still running, and the baseline is not used again.
    unsafe { baseline::baseline_end() };
    if world.rank() == 0 { plot.draw("messages.svg") } else { Ok(()) }
}

type Pattern = fn(&Comm, usize) -> Times;

fn patterns<T: Element>() -> [(&'static str, Pattern); 3] {
    [
        ("send", |world, len| Case::new::<T>(world, len).send::<T>()),
        ("persistent", |world, len| Case::new::<T>(world, len).persistent::<T>()),
        ("all-to-all", |world, len| Case::new::<T>(world, len).all_to_all::<T>()),
    ]
}

fn padded_table(world: &Comm, plot: &mut Plot, name: &str, pattern: Pattern, gain: Target) {
    let title = format!("padded structs, {name}");
    if !is_chosen(&title) {
        return;
    }
    print(
        world,
        &format!(
            "\n{title}: C/hetero {gain}, crate/hetero {GAIN_OVER_MPI_CRATE}, hetero/raw {COST_OVER_RAW}"
        ),
    );
    print_row(
        world,
        ["count", "hetero us", "C us", "raw us", "C/hetero", "crate/hetero", "hetero/raw"],
    );
    for len in PADDED_LENS {
        let times = pattern(world, len);
        times.add_to(plot, &title, len);
        plot.add(&title, "C, raw bytes", len, times.c_raw.median());
        let Times { hetero, c_typed, c_raw, mpi_crate } = times;
        let over_raw = match hetero.over(&c_raw) {
            ratio if len * size_of::<Labelled<Reading>>() < 64 << 10 => {
                format!("{ratio:.2}{:7}", "")
            }
            ratio => COST_OVER_RAW.judge(ratio),
        };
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
                over_raw,
            ],
        );
    }
}

fn plain_table(world: &Comm, plot: &mut Plot, name: &str, pattern: Pattern) {
    let title = format!("plain doubles, {name}");
    if !is_chosen(&title) {
        return;
    }
    print(world, &format!("\n{title}: hetero/C {COST_OVER_C}"));
    print_row(world, ["count", "hetero us", "C us", "hetero/C", "hetero/crate"]);
    for len in PLAIN_LENS {
        let times = pattern(world, len);
        times.add_to(plot, &title, len);
        let Times { hetero, c_typed, mpi_crate, .. } = times;
        let target =
            if (name, len) == ("persistent", 1) { SHORTEST_PERSISTENT_OVER_C } else { COST_OVER_C };
        print_row(
            world,
            [
                len.to_string(),
                micros(hetero.median()),
                micros(c_typed.median()),
                target.judge(hetero.over(&c_typed)),
                mpi_crate.map(|it| format!("{:.2}", hetero.over(&it))).unwrap_or_default(),
            ],
        );
    }
}

fn reduction_table(world: &Comm, plot: &mut Plot, name: &str, times: fn(Case) -> [Samples; 3]) {
    let title = format!("all-reduce, {name}");
    if !is_chosen(&title) {
        return;
    }
    print(world, &format!("\n{title}: hetero/C {COST_OVER_C}"));
    print_row(world, ["count", "hetero us", "C us", "hetero/C", "/checked C"]);
    for len in PLAIN_LENS {
        let [hetero, c, checked] = times(Case::new::<f64>(world, len));
        plot.add(&title, "hetero", len, hetero.median());
        plot.add(&title, "C", len, c.median());
        let (over_c, over_checked) = match hetero.over(&c) {
            ratio if CHECKED_IN_C.contains(&(len * size_of::<f64>())) => {
                (format!("{ratio:.2}{:7}", ""), COST_OVER_C.judge(hetero.over(&checked)))
            }
            ratio => (COST_OVER_C.judge(ratio), String::new()),
        };
        print_row(
            world,
            [len.to_string(), micros(hetero.median()), micros(c.median()), over_c, over_checked],
        );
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
