//! A rank in C, which knows the types only through `c_header`.

use std::fs;
use std::marker::PhantomData;
use std::path::Path;
use std::process::Command;

use hetero::__private::linked_library;
use hetero::mpi::{Wire, c_header, interop, run};
use hetero::ops::Sum;
use hetero::{Comm, Datatype, Result};
use hetero_launch::capture;
use tempfile::TempDir;

use crate::support::{LIMIT, TYPED, UNCHECKED, assert_clean, command};

const COUNT: i32 = 50_000;

#[hetero::datatype]
#[derive(Debug, PartialEq)]
enum Unit {
    Volt,
    Kelvin = 7,
}

#[hetero::datatype]
#[derive(Debug, PartialEq)]
struct Reading {
    count: i32,
    samples: [(u8, f64); 2],
    unit: Unit,
}

#[derive(Clone, Copy, Debug, PartialEq, Datatype)]
struct Labelled<T> {
    valid: bool,
    value: T,
    label: [u8; 5],
}

fn readings(step: i32) -> Vec<Labelled<Reading>> {
    let reading = |index: i32| {
        let (count, unit) = (index + step, if step == 0 { Unit::Volt } else { Unit::Kelvin });
        let value = Reading { count, samples: [(1, 0.5), (2, count.into())], unit };
        Labelled { valid: index % 2 == 0, value, label: *b"probe" }
    };
    (0..COUNT).map(reading).collect()
}

/// Compiles `main.c` in `folder`, with the C compiler of the library that this test is linked to.
fn compile(folder: &Path, source: &str, flags: &[&str]) {
    fs::write(folder.join("main.c"), source).unwrap();
    let mut mpicc = Command::new(linked_library().compiler.unwrap_or("mpicc".into()));
    mpicc.current_dir(folder).args(["-Wall", "-Wextra", "-Werror", "main.c"]).args(flags);
    let compiler = capture(mpicc, LIMIT).unwrap();
    assert_eq!(compiler.code, Some(0), "{}", compiler.stderr);
}

/// The other side of `c_rank.c`.
fn rust_rank(world: &Comm) -> Result<()> {
    world.send(&readings(0), 1, 0)?;
    assert_eq!(world.recv::<Labelled<Reading>>(1, 0)?, readings(1));
    // SAFETY: both ranks make the same calls.
    unsafe { interop::trust_ranks(world) };
    let mut shared = readings(2);
    world.broadcast_into(&mut shared, 0)?;
    world.broadcast_into(&mut shared, 1)?;
    assert_eq!(shared, readings(3));
    assert_eq!(world.all_reduce(1.5, Sum)?, 3.5);
    assert_eq!(world.all_gather_value(4_i32)?, [4, 5]);
    world.barrier()
}

#[test]
fn nested_structs_cross_both_ways_and_by_broadcast() {
    run_beside_c(command(1, &TYPED, || run(rust_rank)));
}

#[test]
fn a_c_rank_sees_no_call_of_hetero_if_the_wire_is_chosen_after_start_up() {
    let main = |world: &Comm| {
        world.set_wire(Wire::Typed);
        rust_rank(world)
    };
    run_beside_c(command(1, &UNCHECKED, || run(main)));
}

fn run_beside_c(mut command: Command) {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("readings.h"), c_header::<Labelled<Reading>>()).unwrap();
    compile(folder.path(), include_str!("c_rank.c"), &["-o", "c_rank"]);
    command.args([":", "-n", "1"]).arg(folder.path().join("c_rank"));
    assert_clean(&capture(command, LIMIT).unwrap());
}

#[test]
fn headers_give_c_the_layouts_of_rust_and_can_be_combined() {
    #[hetero::datatype]
    #[repr(packed)]
    struct Tight(u8, f64);
    #[hetero::datatype]
    #[repr(u8, align(8))]
    enum Roomy {
        Only,
    }
    #[hetero::datatype]
    #[repr(align(64))]
    struct Awkward {
        int: u8,
        nothing: PhantomData<u64>,
        gap: [u64; 0],
        double: Tight,
        grid: [[Reading; 2]; 3],
        roomy: Roomy,
        wide: i128,
        letter: char,
    }
    macro_rules! declared {
        ($($name:literal: $type:ty { $($field:ident as $member:literal),* }),*) => {[$(
            c_header::<$type>(),
            format!("_Static_assert(sizeof({}) == {}, \"size\");\n", $name, size_of::<$type>()),
            format!("_Static_assert(_Alignof({}) == {}, \"align\");\n", $name, align_of::<$type>()),
            $(format!(
                "_Static_assert(offsetof({}, {}) == {}, \"offset\");\n",
                $name, $member, std::mem::offset_of!($type, $field),
            ),)*
        )*]};
    }
    let parts = declared!(
        "Tight": Tight {},
        "Awkward": Awkward { int as "int_", double as "double_", roomy as "roomy", wide as "wide" },
        "Labelled_f64": Labelled<f64> { valid as "valid", value as "value", label as "label" },
        "Tuple_u8_f64": (u8, f64) {},
        "Array_Tight_3": [Tight; 3] {}
    );
    let source = "#include <stddef.h>\n".to_owned() + &parts.concat();
    compile(TempDir::new().unwrap().path(), &source, &["-fsyntax-only"]);
}
