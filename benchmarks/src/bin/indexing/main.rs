//! Stencils, a sparse product and histograms in safe Rust, beside unchecked OpenCL C.

use hetero::ops::Sum;
use hetero::random::Random;
use hetero::{Datatype, Device, DeviceVec, Region, Result, algo, op};
use hetero_benchmarks::{Target, seconds, side_by_side};

#[hetero::kernels("src/bin/indexing/peers.cl")]
mod peers {}

const LEN: usize = 1 << 24;
const AS_FAST: Target = Target::AtMost(1.15);

/// Times two ways to write a vector of `len` elements, which must agree.
fn compare<T: Datatype + Default + PartialEq>(
    (name, target): (&str, Target),
    (device, len): (&Device, usize),
    ours: impl Fn(&mut DeviceVec<T>) -> Result<()>,
    theirs: impl Fn(&mut DeviceVec<T>) -> Result<()>,
) -> Result<()> {
    let mut left = DeviceVec::from_elem(device, T::default(), len)?;
    let mut right = left.try_clone()?;
    let time = |way: &dyn Fn(&mut DeviceVec<T>) -> Result<()>, output: &mut _| {
        seconds(|| way(output).and_then(|()| device.finish()).unwrap())
    };
    let [ours, theirs] =
        side_by_side(21, [&mut || time(&ours, &mut left), &mut || time(&theirs, &mut right)]);
    assert!(left.to_vec()? == right.to_vec()?, "the two disagree on {name}");
    let [left, right] = [&ours, &theirs].map(|it| it.median() * 1e3);
    println!("{name:30}{left:9.2}{right:9.2}  {} {target}", target.judge(ours.over(&theirs)));
    Ok(())
}

fn below(device: &Device, len: usize, limit: u32) -> Result<DeviceVec<u32>> {
    let mut values = DeviceVec::new(device);
    let drawn = algo::map(0..len as u64, op!(|i: u64| Random::new(1, i).below(limit)));
    algo::collect(drawn, &mut values).map(|()| values)
}

fn main() -> Result<()> {
    let device = Device::new()?;
    let (peers, mut from) = (peers::load(&device)?, DeviceVec::new(&device));
    println!("on {device}, in milliseconds\n{:30}{:>9}{:>9}  ratio", "", "hetero", "C");
    algo::collect(algo::map(&below(&device, LEN, 100)?, op!(|it: u32| it as f32)), &mut from)?;

    let n = 4096;
    let five = op!(|[y, x]: [usize; 2]| {
        let at = y * n + x;
        0.2 * (from[at - n] + from[at - 1] + from[at] + from[at + 1] + from[at + n])
    });
    compare(
        ("5 points on 4096²", AS_FAST),
        (&device, LEN),
        |to| algo::tabulate_in(to, Region::new([n; 2]).interior(1), five),
        // SAFETY: the grid leaves out the edges.
        |to| unsafe { peers.five_points([n - 2; 2], &from, to, n as u64) },
    )?;

    let n = 256;
    let seven = op!(|[z, y, x]: [usize; 3]| {
        let at = (z * n + y) * n + x;
        0.125
            * (from[at - n * n]
                + from[at - n]
                + from[at - 1]
                + from[at]
                + from[at + 1]
                + from[at + n]
                + from[at + n * n])
    });
    compare(
        ("7 points on 256³", AS_FAST),
        (&device, LEN),
        |to| algo::tabulate_in(to, Region::new([n; 3]).interior(1), seven),
        // SAFETY: the grid leaves out the faces.
        |to| unsafe { peers.seven_points([n - 2; 3], &from, to, n as u64) },
    )?;

    for (name, rows, longest) in
        [("CSR, 2^20 rows of up to 31", 1 << 20, 32), ("CSR, 2^16 rows of up to 479", 1 << 16, 480)]
    {
        let mut starts = below(&device, rows + 1, longest)?;
        algo::exclusive_scan_in_place(&mut starts, 0, Sum)?;
        let columns = below(&device, starts.get(rows)? as usize, rows as u32)?;
        let (values, x) = (from.slice(..columns.len()), from.slice(..rows));
        let product = op!(|row: usize| {
            let mut sum = 0.0;
            for at in starts[row] as usize..starts[row + 1] as usize {
                sum += values[at] * x[columns[at] as usize];
            }
            sum
        });
        compare(
            (name, AS_FAST),
            (&device, rows),
            |y| algo::tabulate(y, product),
            // SAFETY: the matrix is well formed.
            |y| unsafe { peers.sparse(rows, &starts, &columns, &values, &x, y) },
        )?;
    }

    for (bins, most) in [(4, 1.0), (256, 0.5), (1_000_000, 1.0)] {
        let values = below(&device, LEN, bins)?;
        compare(
            (&format!("histogram of {bins} bins"), Target::AtMost(most)),
            (&device, bins as usize),
            |counts| algo::histogram(&values, 0..bins, counts),
            |counts| {
                algo::fill(counts, 0)?;
                // SAFETY: each value is the index of a bin.
                unsafe { peers.histogram(LEN, &values, counts) }
            },
        )?;
    }
    Ok(())
}
