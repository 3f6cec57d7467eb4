//! The cases in hetero and in `rayon`. Each starts from the same data as in `peer.cpp`.

use std::hint::black_box;

use hetero::ops::Sum;
use hetero::{Device, DeviceVec, Result, algo, op};
use hetero_benchmarks::seconds;
use rayon::prelude::*;

/// The cases that the targets' mean is taken over.
pub const HEADLINE: [&str; 6] = ["fill", "transform", "reduce", "scan", "copy_if", "sort"];

pub const OTHERS: [&str; 10] = [
    "reverse",
    "gather",
    "count_if",
    "min_element",
    "find_if",
    "partition",
    "unique",
    "reduce_by_key",
    "sort_by_key",
    "sort_by",
];

/// How far apart the elements of a checksum are.
const STRIDE: usize = 1021;

#[hetero::device_fn]
fn random(index: usize) -> u32 {
    let mixed = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32) as u32 | 1
}

pub struct OnDevice {
    input: DeviceVec<u32>,
    indices: DeviceVec<u32>,
    runs: DeviceVec<u32>,
    a: DeviceVec<u32>,
    b: DeviceVec<u32>,
    samples: DeviceVec<u32>,
}

impl OnDevice {
    pub fn new(device: &Device, len: usize) -> Result<Self> {
        let zeros = || DeviceVec::from_elem(device, 0, len);
        let (input, indices, runs, a, b) = (zeros()?, zeros()?, zeros()?, zeros()?, zeros()?);
        let samples = DeviceVec::from_elem(device, 0, len.div_ceil(STRIDE))?;
        let mut data = Self { input, indices, runs, a, b, samples };
        algo::tabulate(&mut data.input, op!(|i: usize| random(i)))?;
        algo::transform(&data.input, &mut data.indices, op!(|x: u32| (x as usize % len) as u32))?;
        algo::transform(&data.input, &mut data.runs, op!(|x: u32| x >> 31))?;
        Ok(data)
    }

    /// The seconds and the checksum of one run.
    pub fn run(&mut self, case: &str) -> Result<(f64, u64)> {
        let device = self.input.device().clone();
        algo::copy(&self.runs, &mut self.b)?;
        algo::copy(&self.input, &mut self.a)?;
        device.finish()?;
        let mut outcome = Ok(0);
        let time =
            seconds(|| outcome = self.work(case).and_then(|it| device.finish().map(|()| it)));
        let a = self.a.slice(..);
        algo::tabulate(&mut self.samples, op!(|i: usize| a[i * STRIDE]))?;
        let sampled = self.samples.to_vec()?.into_iter();
        Ok((
            time,
            sampled.fold(outcome? as u64, |sum, it| sum.wrapping_mul(31).wrapping_add(it.into())),
        ))
    }

    fn work(&mut self, case: &str) -> Result<usize> {
        let Self { input, indices, runs, a, b, .. } = self;
        let (input, is_low) = (&*input, op!(|x: u32| x < 0x8000_0000));
        match case {
            "copy" => algo::copy(input, a)?,
            "fill" => algo::fill(a, 7)?,
            "transform" => algo::transform(input, a, op!(|x: u32| x * 3 + 1))?,
            "reduce" => return Ok(algo::reduce(input, 0, Sum)? as usize),
            "scan" => algo::inclusive_scan(input, a, Sum)?,
            "copy_if" => return algo::copy_if(input, a, is_low),
            "sort" => algo::sort(a)?,
            "reverse" => algo::reverse(a)?,
            "gather" => algo::copy(algo::gather(&*indices, input), a)?,
            "count_if" => return algo::count_if(input, is_low),
            "min_element" => return Ok(algo::min_element(input)?.map_or(0, |(index, _)| index)),
            "find_if" => {
                return Ok(algo::find_if(input, op!(|x: u32| x == 0))?.unwrap_or(input.len()));
            }
            "partition" => return algo::partition(a, is_low),
            "unique" => return algo::unique(b),
            "reduce_by_key" => return algo::reduce_by_key(&*runs, input, b, a, Sum),
            "sort_by_key" => algo::sort_by_key(a, b)?,
            "sort_by" => algo::sort_by(a, op!(|x: u32, y: u32| x << 16 < y << 16))?,
            _ => panic!("there is no case `{case}`"),
        }
        Ok(0)
    }
}

pub struct OnHost {
    input: Vec<u32>,
    a: Vec<u32>,
}

impl OnHost {
    pub fn new(len: usize) -> Self {
        Self { input: (0..len).map(random).collect(), a: Vec::new() }
    }

    /// The seconds of one run, if `rayon` has the algorithm.
    pub fn run(&mut self, case: &str) -> Option<f64> {
        let Self { input, a } = self;
        a.clone_from(input);
        let input = input.par_iter().copied();
        Some(match case {
            "fill" => seconds(|| a.par_iter_mut().for_each(|x| *x = 7)),
            "transform" => {
                seconds(|| input.map(|x| x.wrapping_mul(3).wrapping_add(1)).collect_into_vec(a))
            }
            "reduce" => seconds(|| _ = black_box(input.reduce(|| 0, u32::wrapping_add))),
            "copy_if" => seconds(|| *a = input.filter(|&x| x < 0x8000_0000).collect()),
            "sort" => seconds(|| a.par_sort_unstable()),
            "sort_by" => seconds(|| a.par_sort_by_key(|x| x << 16)),
            _ => return None,
        })
    }
}
