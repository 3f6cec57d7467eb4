//! The CG kernel of the NAS Parallel Benchmarks, in safe Rust with no OpenCL C.
#![forbid(unsafe_code)]

use std::error::Error;
use std::ops::Range;

use clap::{Parser, ValueEnum};
use hetero::ops::Sum;
use hetero::{Comm, Device, DeviceVec, algo, op};
use hetero_examples::progress;

/// Finds an eigenvalue of a random sparse matrix, and checks it against the one that NAS published.
#[derive(Parser)]
struct Options {
    /// The size of the problem
    #[arg(long, value_enum, ignore_case = true, default_value = "S")]
    class: Class,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "UPPER")]
enum Class {
    /// 1,400 rows
    S,
    /// 7,000 rows
    W,
    /// 14,000 rows
    A,
    /// 75,000 rows
    B,
}

struct Problem {
    order: usize,
    /// How many random entries each of the vectors that make up the matrix has.
    nonzeros: usize,
    steps: usize,
    shift: f64,
    published: f64,
}

impl Class {
    fn problem(self) -> Problem {
        let (order, nonzeros, steps, shift, published) = match self {
            Self::S => (1_400, 7, 15, 10.0, 8.597_177_507_864_8),
            Self::W => (7_000, 8, 15, 12.0, 10.362_595_087_124),
            Self::A => (14_000, 11, 15, 20.0, 17.130_235_054_029),
            Self::B => (75_000, 13, 75, 60.0, 22.712_745_482_631),
        };
        Problem { order, nonzeros, steps, shift, published }
    }
}

/// The least eigenvalue of the matrix before it is shifted.
const LEAST: f64 = 0.1;
const GRADIENT_STEPS: usize = 25;

/// Some rows of a sparse matrix.
struct Rows {
    starts: DeviceVec<usize>,
    columns: DeviceVec<u32>,
    values: DeviceVec<f64>,
}

impl Rows {
    /// The matrix is a weighted sum of the outer products of random vectors. Each rank draws all of
    /// the vectors, and keeps what they add to its rows.
    fn new(device: &Device, problem: &Problem, own: Range<usize>) -> hetero::Result<Self> {
        let &Problem { order, nonzeros, shift, .. } = problem;
        let mut state = 314_159_265_u64;
        let mut draw = || {
            state = state.wrapping_mul(5_u64.pow(13)) % (1 << 46);
            state as f64 / (1_u64 << 46) as f64
        };
        draw();
        let mut rows = Vec::from_iter(own.clone().map(|row| vec![(row as u32, LEAST - shift)]));
        let (mut weight, ratio) = (1.0, LEAST.powf(1.0 / order as f64));
        for number in 0..order {
            let mut vector: Vec<(usize, f64)> = Vec::new();
            while vector.len() < nonzeros {
                let (value, at) = (draw(), (draw() * order.next_power_of_two() as f64) as usize);
                if at < order && vector.iter().all(|&(known, _)| known != at) {
                    vector.push((at, value));
                }
            }
            vector.retain(|&(at, _)| at != number);
            vector.push((number, 0.5));
            for &(row, left) in vector.iter().filter(|(row, _)| own.contains(row)) {
                let products = vector.iter().map(|&(at, right)| (at as u32, weight * left * right));
                rows[row - own.start].extend(products);
            }
            weight *= ratio;
        }

        let (mut starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        for mut row in rows {
            row.sort_by_key(|&(column, _)| column);
            for terms in row.chunk_by(|a, b| a.0 == b.0) {
                columns.push(terms[0].0);
                values.push(terms.iter().map(|&(_, value)| value).sum());
            }
            starts.push(columns.len());
        }
        Ok(Self {
            starts: DeviceVec::from_slice(device, &starts)?,
            columns: DeviceVec::from_slice(device, &columns)?,
            values: DeviceVec::from_slice(device, &values)?,
        })
    }

    fn multiply(&self, x: &DeviceVec<f64>, product: &mut DeviceVec<f64>) -> hetero::Result<()> {
        let row_times_x = op!(|row: usize| {
            let mut sum = 0.0;
            for at in self.starts[row]..self.starts[row + 1] {
                sum += self.values[at] * x[self.columns[at] as usize];
            }
            sum
        });
        algo::tabulate(product, row_times_x)
    }
}

/// Each rank has the elements of its own rows.
fn dot(world: &Comm, x: &DeviceVec<f64>, y: &DeviceVec<f64>) -> hetero::Result<f64> {
    world.all_reduce(algo::inner_product(x, y, 0.0)?, Sum)
}

/// Takes some steps of conjugate gradients towards the `z` for which `rows * z = x`.
fn solve(world: &Comm, rows: &Rows, x: &DeviceVec<f64>) -> hetero::Result<DeviceVec<f64>> {
    let mut z = DeviceVec::from_elem(x.device(), 0.0, x.len())?;
    let (mut r, mut p, mut q) = (x.try_clone()?, x.try_clone()?, x.try_clone()?);
    let (mut rho, mut whole_p) = (dot(world, &r, &r)?, DeviceVec::new(x.device()));
    let plus = |factor: f64| op!(|y: f64, x: f64| y + factor * x);
    for _ in 0..GRADIENT_STEPS {
        whole_p.clear();
        whole_p.extend_from_slice(&world.all_gather(&p)?)?;
        rows.multiply(&whole_p, &mut q)?;
        let alpha = rho / dot(world, &p, &q)?;
        algo::for_each_with(&mut z, &p, plus(alpha))?;
        algo::for_each_with(&mut r, &q, plus(-alpha))?;
        let before = std::mem::replace(&mut rho, dot(world, &r, &r)?);
        algo::for_each_with(&mut p, &r, op!(|p: f64, r: f64| r + rho / before * p))?;
    }
    Ok(z)
}

#[hetero::main]
fn main(world: &Comm) -> Result<(), Box<dyn Error>> {
    let (problem, device) = (Options::parse().class.problem(), Device::new()?);
    let start_of = |rank: usize| rank * problem.order / world.size();
    let own = start_of(world.rank())..start_of(world.rank() + 1);
    let rows = Rows::new(&device, &problem, own.clone())?;

    let (mut x, mut zeta) = (DeviceVec::from_elem(&device, 1.0, own.len())?, 0.0);
    for _ in progress(world.rank(), problem.steps) {
        let z = solve(world, &rows, &x)?;
        zeta = problem.shift + 1.0 / dot(world, &x, &z)?;
        let norm = dot(world, &z, &z)?.sqrt();
        algo::transform(&z, &mut x, op!(|z: f64| z / norm))?;
    }

    if world.rank() == 0 {
        println!("zeta: {zeta:.13}");
        if !(-1e-10..=1e-10).contains(&(zeta - problem.published)) {
            return Err(format!("the published zeta is {}", problem.published).into());
        }
        println!("it agrees with the published one");
    }
    Ok(())
}
