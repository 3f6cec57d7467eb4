//! Counts what the algorithms do on CUDA, under the emulator. It measures no time.
//!
//! `scripts/with-cuda-emulator cargo run --release -p hetero-benchmarks --features cuda --bin traffic`

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use hetero::ops::Sum;
use hetero::random::Random;
use hetero::{Device, DeviceVec, algo, op};
use hetero_benchmarks::Target;

const LEN: usize = 1 << 22;
/// An input that has only a few thousand elements for each unit of the card.
const SHORT: usize = 1 << 18;
/// Besides the elements, groups tell each other their totals.
const OVERHEAD: f64 = 1.1;

type Work = fn(&DeviceVec<u32>, &mut DeviceVec<u32>) -> hetero::Result<()>;

/// Each with the words of elements that it should move for each, if it has a target.
const CASES: [(&str, Option<f64>, Work); 6] = [
    ("transform", Some(2.0), |from, to| algo::transform(from, to, op!(|x: u32| x + 1))),
    ("reduce", Some(1.0), |from, _| algo::reduce(from, 0, Sum).map(drop)),
    ("scan", Some(2.0), |from, to| algo::inclusive_scan(from, to, Sum)),
    ("copy_if", Some(1.5), |from, to| algo::copy_if(from, to, op!(|x: u32| x % 2 == 0)).map(drop)),
    ("sort", Some(9.0), |_, to| algo::sort(to)),
    ("sort_by", None, |_, to| algo::sort_by(to, op!(|x: u32, y: u32| x < y))),
];

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let log = folder.path().join("log");
    // SAFETY: this is the only thread.
    unsafe {
        env::set_var("CUDA_EMULATOR_TRAFFIC_LOG", &log);
        env::set_var("CUDA_EMULATOR_MULTIPROCESSORS", "132");
        // The usual cache holds programs that count nothing.
        env::set_var("HETERO_CACHE", folder.path());
    }
    let device = Device::select("Emulated CUDA")?;
    let keys =
        |len| DeviceVec::from_iter(&device, (0..len as u64).map(|it| Random::new(1, it).u32()));
    let (long, short) = (keys(LEN)?, keys(SHORT)?);

    println!("for 2^22 u32s on 132 units, with a tenth more words allowed than the elements take");
    println!(
        "{:12}{:>20}{:>26}{:>10}{:>18}",
        "", "words per element", "barriers per 1,792 keys", "kernels", "groups for 2^18"
    );
    for (name, words, work) in CASES {
        let Counts { bytes, barriers, kernels, .. } = count(work, &long, &log)?;
        let groups = count(work, &short, &log)?.most_groups;
        let (moved, barriers) = (bytes / (4 * LEN) as f64, barriers * 1792.0 / LEN as f64);
        let moved = words
            .map_or(format!("{moved:.2}{:7}", ""), |it| Target::AtMost(OVERHEAD * it).judge(moved));
        println!("{name:12}{moved:>20}{barriers:>26.1}{kernels:>10}{groups:>18}");
    }
    Ok(())
}

#[derive(Default)]
struct Counts {
    bytes: f64,
    barriers: f64,
    kernels: usize,
    most_groups: f64,
}

fn count(work: Work, input: &DeviceVec<u32>, log: &Path) -> Result<Counts, Box<dyn Error>> {
    let (mut output, mut all) = (input.try_clone()?, Counts::default());
    fs::write(log, "")?;
    work(input, &mut output)?;
    input.device().finish()?;
    for line in fs::read_to_string(log)?.lines() {
        let numbers = line.split(' ').skip(1).map(str::parse).collect::<Result<Vec<f64>, _>>()?;
        let [groups, bytes, barriers] = numbers[..] else { return Err(line.into()) };
        all.bytes += bytes;
        all.barriers += barriers;
        all.kernels += 1;
        all.most_groups = all.most_groups.max(groups);
    }
    Ok(all)
}
