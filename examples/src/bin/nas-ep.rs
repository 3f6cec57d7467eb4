//! The EP kernel of the NAS Parallel Benchmarks, in safe Rust with no OpenCL C.

use std::error::Error;

use clap::{Parser, ValueEnum};
use hetero::ops::Sum;
use hetero::{Comm, Device, algo, op};
use hetero_examples::progress;

/// Sums Gaussian deviates, and checks the sums against those that NAS published.
#[derive(Parser)]
struct Options {
    /// The size of the problem
    #[arg(long, value_enum, ignore_case = true, default_value = "S")]
    class: Class,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "UPPER")]
enum Class {
    /// 2^24 pairs
    S,
    /// 2^25 pairs
    W,
    /// 2^28 pairs
    A,
    /// 2^30 pairs
    B,
}

impl Class {
    fn pairs_and_sums(self) -> (u64, [f64; 2]) {
        match self {
            Self::S => (1 << 24, [-3.247_834_652_034_74e3, -6.958_407_078_382_297e3]),
            Self::W => (1 << 25, [-2.863_319_731_645_753e3, -6.320_053_679_109_499e3]),
            Self::A => (1 << 28, [-4.295_875_165_629_892e3, -1.580_732_573_678_431e4]),
            Self::B => (1 << 30, [4.033_815_542_441_498e4, -2.660_669_192_809_235e4]),
        }
    }
}

const SEED: u64 = 271_828_183;
const MULTIPLIER: u64 = 5_u64.pow(13);
const MODULUS: u64 = 1 << 46;

/// The pairs that one work-item draws.
const BATCH: u64 = 256;

/// The batches that all ranks finish between two marks of progress.
const STEP: u64 = 1 << 14;

/// Sums are added in units of one over this. Unlike floats, integers give one total in any order,
/// and so on any number of ranks.
const SCALE: f64 = (1_u64 << 46) as f64;

#[hetero::device_fn]
fn next(x: u64) -> u64 {
    x.wrapping_mul(MULTIPLIER) % MODULUS
}

#[hetero::device_fn]
fn sums_of(batch: u64) -> [i64; 2] {
    let mut x = SEED.wrapping_mul(MULTIPLIER.wrapping_pow((2 * BATCH * batch) as u32));
    let mut sums = [0.0; 2];
    for _ in 0..BATCH {
        let u = 2.0 * next(x) as f64 / MODULUS as f64 - 1.0;
        x = next(next(x));
        let v = 2.0 * x as f64 / MODULUS as f64 - 1.0;
        let t = u * u + v * v;
        if t <= 1.0 {
            let f = (-2.0 * t.ln() / t).sqrt();
            sums = [sums[0] + u * f, sums[1] + v * f];
        }
    }
    [(sums[0] * SCALE).round() as i64, (sums[1] * SCALE).round() as i64]
}

#[hetero::main]
fn main(world: &Comm) -> Result<(), Box<dyn Error>> {
    let (pairs, published) = Options::parse().class.pairs_and_sums();
    let (device, rank, ranks) = (Device::new()?, world.rank() as u64, world.size() as u64);

    let mut sums = [0; 2];
    for step in progress(world.rank(), (pairs / BATCH / STEP) as usize) {
        let start_of = |rank: u64| step as u64 * STEP + rank * STEP / ranks;
        let batches = algo::on(&device, start_of(rank)..start_of(rank + 1));
        sums = algo::reduce(algo::map(batches, op!(|batch| sums_of(batch))), sums, Sum)?;
    }

    let Some(sums) = world.reduce(sums, Sum, 0)? else { return Ok(()) };
    let sums = sums.map(|sum| sum as f64 / SCALE);
    println!("sums: {:.14e} {:.14e}", sums[0], sums[1]);
    if !sums.iter().zip(published).all(|(sum, published)| (sum / published - 1.0).abs() <= 1e-8) {
        return Err(format!("the published sums are {published:?}").into());
    }
    println!("they agree with the published ones");
    Ok(())
}
