//! The MG kernel of the NAS Parallel Benchmarks, with blocks and safe ops.
#![forbid(unsafe_code)]

use std::error::Error;

use clap::{Parser, ValueEnum};
use hetero::mpi::{Block, Cartesian, Halo};
use hetero::ops::{Function, Sum};
use hetero::{Comm, Device, DeviceVec, Result, algo, op};
use hetero_examples::progress;

/// Runs V-cycles on a periodic Poisson problem, and checks the residual against the one that NAS published.
#[derive(Parser)]
struct Options {
    /// The size of the problem
    #[arg(long, value_enum, ignore_case = true, default_value = "S")]
    class: Class,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "UPPER")]
enum Class {
    /// 32³ points, 4 cycles
    S,
    /// 128³ points, 4 cycles
    W,
    /// 256³ points, 4 cycles
    A,
    /// 256³ points, 20 cycles
    B,
}

/// Those of a point itself, and of the points across a face, an edge and a corner.
type Weights = [f64; 4];

const LAPLACIAN: Weights = [-8.0 / 3.0, 0.0, 1.0 / 6.0, 1.0 / 12.0];
const RESTRICTION: Weights = [0.5, 0.25, 0.125, 0.0625];
const SMOOTHER: Weights = [-3.0 / 8.0, 1.0 / 32.0, -1.0 / 64.0, 0.0];

impl Class {
    /// The number of grids, the cycles, the smoother and the published norm.
    fn problem(self) -> (u32, usize, Weights, f64) {
        match self {
            Self::S => (5, 4, SMOOTHER, 0.530_770_700_573_4e-4),
            Self::W => (7, 4, SMOOTHER, 0.646_732_937_533_9e-5),
            Self::A => (8, 4, SMOOTHER, 0.243_336_530_906_9e-5),
            Self::B => (8, 20, [-3.0 / 17.0, 1.0 / 33.0, -1.0 / 61.0, 0.0], 0.180_056_440_135_5e-5),
        }
    }
}

/// One grid, with its solution and its residual.
struct Level<'a> {
    block: Block<'a, 3>,
    halo: Halo<'a, f64>,
    u: DeviceVec<f64>,
    r: DeviceVec<f64>,
}

/// The weighted sum of the 27 points around one.
fn around(
    block: Block<3>,
    values: &DeviceVec<f64>,
    weights: Weights,
) -> impl Function<([usize; 3],), Output = f64> {
    let ([_, height, width], [own, face, edge, corner]) = (block.shape_with_ghosts(), weights);
    let plane = height * width;
    // What lies beside a row, across faces and across edges.
    let faces = op!(|at: usize| values[at - width]
        + values[at + width]
        + values[at - plane]
        + values[at + plane]);
    let edges = op!(|at: usize| {
        values[at - plane - width]
            + values[at - plane + width]
            + values[at + plane - width]
            + values[at + plane + width]
    });
    op!(|[z, y, x]: [usize; 3]| {
        let at = z * plane + y * width + x;
        own * values[at]
            + face * (values[at - 1] + values[at + 1] + faces.call(at))
            + edge * (edges.call(at) + faces.call(at - 1) + faces.call(at + 1))
            + corner * (edges.call(at - 1) + edges.call(at + 1))
    })
}

impl<'a> Level<'a> {
    fn new(ranks: Cartesian<'a, 3>, device: &Device, size: usize) -> Result<Self> {
        let block = ranks.block([size; 3], 1)?;
        let u = DeviceVec::from_elem(device, 0.0, block.len_with_ghosts())?;
        Ok(Self { block, halo: block.halo()?, r: u.try_clone()?, u })
    }

    /// Takes what `u` explains off the residual.
    fn subtract(&mut self) -> Result<()> {
        let applied = around(self.block, &self.u, LAPLACIAN);
        algo::for_each_in(&mut self.r, self.block.owned(), op!(|r: f64, at| r - applied.call(at)))?;
        self.halo.exchange(&mut self.r)
    }

    fn smooth(&mut self, weights: Weights) -> Result<()> {
        let change = around(self.block, &self.r, weights);
        algo::for_each_in(&mut self.u, self.block.owned(), op!(|u: f64, at| u + change.call(at)))?;
        self.halo.exchange(&mut self.u)
    }

    /// Counted with their ghosts, point `i` of a grid is point `2 * i` of the next finer one.
    fn restrict(&mut self, fine: &Self) -> Result<()> {
        let sum = around(fine.block, &fine.r, RESTRICTION);
        let restricted = op!(|[z, y, x]: [usize; 3]| sum.call([2 * z, 2 * y, 2 * x]));
        algo::tabulate_in(&mut self.r, self.block.owned(), restricted)?;
        algo::fill(&mut self.u, 0.0)?;
        self.halo.exchange(&mut self.r)
    }

    fn interpolate(&mut self, coarse: &Self) -> Result<()> {
        let [_, height, width] = coarse.block.shape_with_ghosts();
        let row = op!(|z: usize, y: usize, x: usize| {
            let start = (z * height + y) * width;
            coarse.u[start + x / 2] + coarse.u[start + x.div_ceil(2)]
        });
        let plane =
            op!(|z: usize, y: usize, x: usize| row.call(z, y / 2, x)
                + row.call(z, y.div_ceil(2), x));
        let added = op!(|u: f64, [z, y, x]: [usize; 3]| u + 0.125
            * (plane.call(z / 2, y, x) + plane.call(z.div_ceil(2), y, x)));
        algo::for_each_in(&mut self.u, self.block.owned(), added)?;
        self.halo.exchange(&mut self.u)
    }
}

/// Of random values at all points, the ten greatest become 1, the ten least -1, and the others 0.
fn charges(comm: &Comm, block: Block<3>, device: &Device, size: usize) -> Result<DeviceVec<f64>> {
    let [front, top, left] = block.start();
    let random = op!(|[z, y, x]: [usize; 3]| {
        let before = ((front + z - 1) * size + top + y - 1) * size + left + x - 1;
        314_159_265_u64.wrapping_mul(5_u64.pow(13).wrapping_pow(before as u32 + 1)) % (1 << 46)
    });
    let mut own = DeviceVec::new(device);
    algo::collect(algo::map(block.owned(), random), &mut own)?;
    algo::sort(&mut own)?;
    let mut ends =
        [comm.all_gather(&own.slice(..10))?, comm.all_gather(&own.slice(own.len() - 10..))?]
            .concat();
    ends.sort_unstable();
    let (low, high) = (ends[9], ends[ends.len() - 10]);

    let mut charges = DeviceVec::from_elem(device, 0.0, block.len_with_ghosts())?;
    let charge =
        op!(|at| ((random.call(at) >= high) as i32 - (random.call(at) <= low) as i32) as f64);
    algo::tabulate_in(&mut charges, block.owned(), charge).map(|()| charges)
}

fn solve(comm: &Comm, class: Class) -> Result<f64> {
    let ((grids, cycles, smoother, _), device) = (class.problem(), Device::new()?);
    let (ranks, size) = (comm.cartesian([true; 3])?, 1 << grids);
    let levels = (1..=grids).map(|level| Level::new(ranks, &device, 1 << level));
    let mut levels = levels.collect::<Result<Vec<_>>>()?;
    let top = levels.len() - 1;
    let charges = charges(comm, levels[top].block, &device, size)?;
    let renew =
        |finest: &mut Level| algo::copy(&charges, &mut finest.r).and_then(|()| finest.subtract());

    renew(&mut levels[top])?;
    for _ in progress(comm.rank(), cycles) {
        for at in (0..top).rev() {
            let (coarse, fine) = levels.split_at_mut(at + 1);
            coarse[at].restrict(&fine[0])?;
        }
        levels[0].smooth(smoother)?;
        for at in 1..=top {
            let (coarse, fine) = levels.split_at_mut(at);
            fine[0].interpolate(&coarse[at - 1])?;
            if at == top { renew(&mut fine[0]) } else { fine[0].subtract() }?;
            fine[0].smooth(smoother)?;
        }
        renew(&mut levels[top])?;
    }
    let residual = || algo::within(levels[top].block.owned(), &levels[top].r);
    let squares = comm.all_reduce(algo::inner_product(residual(), residual(), 0.0)?, Sum)?;
    Ok((squares / size.pow(3) as f64).sqrt())
}

#[hetero::main]
fn main(world: &Comm) -> Result<(), Box<dyn Error>> {
    // The coarsest grid has two points along each axis, so 1, 2, 4 or 8 ranks share the work.
    let (class, works) = (Options::parse().class, world.rank() < 1 << world.size().ilog2().min(3));
    let workers = world.split(works.into())?;
    let norm = if works { solve(&workers, class)? } else { 0.0 };
    if world.rank() == 0 {
        let (.., published) = class.problem();
        println!("L2 norm: {norm:.13e}");
        if !(-1e-8..=1e-8).contains(&(norm / published - 1.0)) {
            return Err(format!("the published norm is {published:e}").into());
        }
        println!("it agrees with the published one");
    }
    Ok(())
}
