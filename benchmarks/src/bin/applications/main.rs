//! Times the steps of `heat` beside the same program in C, and those of `particles` beside its twin
//! on the `mpi` and `opencl3` crates. An argument chooses one of the two.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, thread};

use hetero::__private::linked_library;
use hetero_benchmarks::{Target, run, side_by_side};
use hetero_launch::Job;

const RANKS: usize = 2;
const STEPS: &str = "1000";
const ROUNDS: usize = 5;
const HEAT_KERNEL: &str = include_str!("../../../kernels/heat.cl");

/// A program, and its arguments.
type Side<'a> = (&'a Path, &'a [&'a str]);

fn main() -> Result<(), Box<dyn Error>> {
    let is_chosen = |name| env::args().nth(1).is_none_or(|it| it == name);
    let (here, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")), tempfile::tempdir()?);
    let built = env::current_exe()?.with_file_name("..").join("release");
    let build = "build --release --workspace --bin heat --bin particles --bin particles_twin";
    run(Command::new(env!("CARGO")).args(build.split(' ')).current_dir(here));
    println!("{:22}{:>10}{:>10}  hetero over its twin", "", "hetero s", "twin s");

    if is_chosen("heat") {
        let (twin, image) = (folder.path().join("heat"), folder.path().join("heat.png"));
        run(Command::new(env::var_os("MPICC").unwrap_or("mpicc".into()))
            .arg(here.join("src/bin/applications/heat.c"))
            .args(["-O3", "-lOpenCL", "-lm", "-o"])
            .arg(&twin));
        let image = format!("--image={}", image.display());
        // The second has ten times the points.
        for size in ["1024", "3238"] {
            let ours = (&*built.join("heat"), &["--size", size, "--steps", STEPS, &image][..]);
            let theirs = (&*twin, &[HEAT_KERNEL, size, STEPS][..]);
            compare(&format!("heat {size}^2"), Target::AtMost(1.05), ours, theirs);
        }
    }
    if is_chosen("particles") {
        for count in ["200000", "2000000"] {
            let ours = (&*built.join("particles"), &["--count", count, "--steps", STEPS][..]);
            let theirs = (&*built.join("particles_twin"), &[count, STEPS][..]);
            compare(&format!("particles {count}"), Target::AtMost(1.0), ours, theirs);
        }
    }
    Ok(())
}

fn compare(name: &str, target: Target, ours: Side, theirs: Side) {
    let (mut our_result, mut their_result) = (String::new(), String::new());
    let [ours, theirs] = side_by_side(
        ROUNDS,
        [&mut || time(ours, &mut our_result), &mut || time(theirs, &mut their_result)],
    );
    assert_eq!(our_result, their_result);
    let verdict = target.judge(ours.over(&theirs));
    println!("{name:22}{:10.3}{:10.3}  {verdict} ({target})", ours.median(), theirs.median());
}

/// The seconds that a program says its steps took. `result` gets what it found.
fn time((program, arguments): Side, result: &mut String) -> f64 {
    let mut job = Job::new(program, RANKS);
    job.arguments.extend(arguments.iter().map(Into::into));
    // Neither side is bound, and each rank's device has its share of the cores.
    job.env.insert("HETERO_SHARE_CORES".into(), "0".into());
    let cores = thread::available_parallelism().map_or(1, |it| it.get().div_ceil(RANKS));
    job.env.insert("POCL_MAX_PTHREAD_COUNT".into(), cores.to_string().into());
    let launcher = linked_library().launcher().unwrap();
    let output = job.capture(&launcher, Duration::from_secs(600)).unwrap();
    assert_eq!(output.code, Some(0), "{}: {}", program.display(), output.stderr);
    *result = output.stdout.split(", and").next().unwrap_or_default().into();
    let seconds = output.stderr.split_whitespace().skip_while(|&it| it != "took").nth(1);
    seconds.and_then(|it| it.parse().ok()).expect("a time")
}
