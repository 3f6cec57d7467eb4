//! What tracing costs when it is off and when it is on, and how long a large trace takes to read.
//! An argument chooses one of `off`, which needs valgrind, `event`, `heat` and `large`.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use hetero::__private::linked_library;
use hetero::{Comm, Device, DeviceVec};
use hetero_benchmarks::{Target, run, seconds, side_by_side};
use hetero_launch::Job;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// Set in a rank, to what it is to do.
const TASK: &str = "HETERO_BENCHMARK_TASK";
const CALLS: usize = 2000;
const EVENTS: usize = 500_000;
const LARGE_RANKS: usize = 32;
const LARGE_EVENTS: usize = 10_000_000;

#[hetero::kernels(source = "kernel void add(global int *x) { *x += 1; }")]
mod source {}

fn main() -> Result {
    if let Ok(task) = env::var(TASK) {
        hetero::mpi::run(|world| work(world, &task));
        return Ok(());
    }
    let is_chosen = |name| env::args().nth(1).is_none_or(|it| it == name);
    let folder = tempfile::tempdir()?;
    let (own, trace) = (folder.path().join("own"), folder.path().join("trace.json"));
    fs::copy(env::current_exe()?, &own)?;
    let built = env::current_exe()?.with_file_name("..").join("release");

    if is_chosen("event") {
        let time = |trace| -> f64 {
            printed(job(&own, 1, "events", trace)).0.trim().parse().expect("a time")
        };
        let [on, off] = side_by_side(9, [&mut || time(Some(&trace)), &mut || time(None)]);
        let (each, target) =
            ((on.median() - off.median()) * 1e9 / EVENTS as f64, Target::AtMost(100.0));
        println!("nanoseconds for an event, {target}: {}", target.judge(each));
    }
    if is_chosen("heat") {
        build("--package hetero-examples --bin heat", false);
        let time = |trace| -> f64 {
            let mut job = job(&built.join("heat"), 2, "", trace);
            job.arguments.extend([
                // At a power of two, the kernel's time depends on where its buffers happen to lie.
                "--size=1500".into(),
                "--steps=1000".into(),
                "--image".into(),
                folder.path().join("heat.png").into(),
            ]);
            let report = printed(job).1;
            report
                .split_whitespace()
                .skip_while(|&it| it != "took")
                .nth(1)
                .and_then(|it| it.parse().ok())
                .expect("a time")
        };
        let ([on, off], target) = (
            side_by_side(41, [&mut || time(Some(&trace)), &mut || time(None)]),
            Target::AtMost(1.03),
        );
        println!(
            "heat, traced over untraced, {target}: {}",
            target.judge(on.of_faster_half() / off.of_faster_half())
        );
    }
    if is_chosen("large") {
        build("--package cargo-hetero", false);
        printed(job(&own, LARGE_RANKS, "large", Some(&trace)));
        let (mut summarise, target) =
            (Command::new(built.join("cargo-hetero")), Target::AtMost(30.0));
        summarise.arg("trace").arg(&trace);
        for what in ["merge", "read again"] {
            let time = seconds(|| run(&mut summarise));
            println!(
                "seconds to {what} {LARGE_EVENTS} events of {LARGE_RANKS} ranks, {target}: {}",
                target.judge(time)
            );
        }
    }
    if is_chosen("off") {
        build("--package hetero-benchmarks --bin tracing", true);
        let target = Target::AtMost(1.0);
        for task in ["message", "launch"] {
            let [with, without] =
                [&own, &built.join("tracing")].map(|it| instructions(it, task, folder.path()));
            let verdict = target.judge(100.0 * (with / without - 1.0));
            println!(
                "instructions for a {task}: {with:.0}, and {without:.0} with no recorder; percent more, {target}: {verdict}"
            );
        }
    }
    Ok(())
}

fn build(what: &str, without_recorder: bool) {
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(["build", "--release"])
        .args(what.split(' '))
        .current_dir(env!("CARGO_MANIFEST_DIR"));
    run(cargo.envs(without_recorder.then_some(("HETERO_BUILD_WITHOUT_TRACING", "1"))));
}

fn job(program: &Path, ranks: usize, task: &str, trace: Option<&PathBuf>) -> Job {
    let mut job = Job::new(program, ranks);
    job.env.insert(TASK.into(), task.into());
    job.env.extend(trace.map(|it| ("HETERO_TRACE".into(), it.into())));
    job
}

/// Its standard output and error.
fn printed(job: Job) -> (String, String) {
    let output =
        job.capture(&linked_library().launcher().unwrap(), Duration::from_secs(600)).unwrap();
    assert_eq!(output.code, Some(0), "{}", output.stderr);
    (output.stdout, output.stderr)
}

/// Those of the calling thread, for one call, with the libraries' own.
fn instructions(program: &Path, task: &str, folder: &Path) -> f64 {
    let (mut job, counts) = (job(Path::new("valgrind"), 1, task, None), folder.join("counts"));
    let flags = [
        "--tool=callgrind".into(),
        "--toggle-collect=tracing::counted".into(),
        format!("--callgrind-out-file={}", counts.display()),
    ];
    job.arguments.extend(flags.map(Into::into).into_iter().chain([program.into()]));
    printed(job);
    let counts = fs::read_to_string(counts).expect("the counts");
    let total = counts.lines().find_map(|it| it.strip_prefix("summary: ")?.parse::<f64>().ok());
    total.expect("a total") / CALLS as f64
}

#[inline(never)]
fn counted(call: &mut dyn FnMut() -> hetero::Result<()>) -> hetero::Result<()> {
    std::hint::black_box(call)()
}

fn work(world: &Comm, task: &str) -> hetero::Result<()> {
    let (rank, ranks, mut value) = (world.rank(), world.size(), [0.0]);
    let mut message =
        || world.send(&[1.0], 0, 0).and_then(|()| world.recv_into(&mut value, 0, 0).map(drop));
    match task {
        "message" => message().and_then(|()| (0..CALLS).try_for_each(|_| counted(&mut message))),
        "launch" => {
            let device = Device::new()?;
            let (kernels, mut x) = (source::load(&device)?, DeviceVec::from_elem(&device, 0, 1)?);
            // SAFETY: one work-item uses one element.
            let mut launch = || unsafe { kernels.add(1, &mut x) };
            launch().and_then(|()| device.finish())?;
            (0..CALLS).try_for_each(|_| {
                // The driver's count is steady only if its threads are all asleep.
                std::thread::sleep(Duration::from_millis(1));
                counted(&mut launch).and_then(|()| device.finish())
            })
        }
        // Two calls, a send and a receive.
        "events" => {
            println!("{}", seconds(|| (0..EVENTS / 4).for_each(|_| message().expect("a message"))));
            Ok(())
        }
        // Only the calls count as events here. Each has a message too.
        _ => {
            let (next, before) = ((rank + 1) % ranks, (rank + ranks - 1) % ranks);
            (0..LARGE_EVENTS / LARGE_RANKS / 2000 + 1).try_for_each(|_| {
                (0..1000).try_for_each(|_| world.send(&[1.0], next, 0))?;
                (0..1000).try_for_each(|_| world.recv_into(&mut value, before, 0).map(drop))?;
                world.barrier()
            })
        }
    }
}
