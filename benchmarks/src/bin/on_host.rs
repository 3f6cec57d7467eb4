//! Algorithms on host vectors of 2^24 elements, beside `rayon`.

use std::hint::black_box;

use hetero::ops::Sum;
use hetero::random::Random;
use hetero::{Result, algo, op};
use hetero_benchmarks::{Target, seconds, side_by_side};
use rayon::prelude::*;

const LEN: usize = 1 << 24;

/// Each way starts from a copy of the input, and the two must leave and return the same.
fn compare<R: Default + PartialEq>(
    name: &str,
    input: &[u32],
    ours: impl Fn(&mut Vec<u32>) -> Result<R>,
    theirs: impl Fn(&mut Vec<u32>) -> R,
) {
    let time = |way: &dyn Fn(&mut Vec<u32>) -> R, (data, result): &mut (Vec<u32>, R)| {
        input.clone_into(data);
        seconds(|| *result = black_box(way(data)))
    };
    let (mut left, mut right) = Default::default();
    let rounds = if name.starts_with("sort") { 5 } else { 21 };
    let [ours, theirs] = side_by_side(
        rounds,
        [&mut || time(&|it| ours(it).unwrap(), &mut left), &mut || time(&theirs, &mut right)],
    );
    assert!(left == right, "the two disagree on {name}");
    let [left, right] = [&ours, &theirs].map(|it| it.median() * 1e3);
    println!("{name:14}{left:9.2}{right:9.2}  {}", Target::AtMost(1.1).judge(ours.over(&theirs)));
}

fn main() {
    let input = &Vec::from_iter((0..LEN as u64).map(|i| Random::new(1, i).u32() | 1))[..];
    let floats = Vec::from_iter(input.iter().map(|it| f64::from(it % 8)));
    let (each, is_low) = (|| input.par_iter().copied(), op!(|x: u32| x < 1 << 31));
    println!("{:14}{:>9}{:>9}  ratio, at most 1.1", "milliseconds", "hetero", "rayon");
    compare("fill", input, |a| algo::fill(a, 7), |a| a.par_iter_mut().for_each(|x| *x = 7));
    compare(
        "transform",
        input,
        |a| algo::transform(input, a, op!(|x: u32| x * 3 + 1)),
        |a| each().map(|x| x.wrapping_mul(3).wrapping_add(1)).collect_into_vec(a),
    );
    compare(
        "gather",
        input,
        |a| algo::transform(input, a, op!(|x: u32| input[x as usize % LEN])),
        |a| each().map(|x| input[x as usize % LEN]).collect_into_vec(a),
    );
    compare(
        "reduce",
        input,
        |_| Ok(algo::reduce(input, 0, Sum)? as usize),
        |_| each().reduce(|| 0, u32::wrapping_add) as usize,
    );
    compare(
        "reduce f64",
        input,
        |_| Ok(algo::reduce(&floats, 0.0, Sum)? as usize),
        |_| floats.par_iter().sum::<f64>() as usize,
    );
    compare(
        "count_if",
        input,
        |_| algo::count_if(input, is_low),
        |_| each().filter(|&x| x < 1 << 31).count(),
    );
    compare(
        "min_element",
        input,
        |_| Ok(algo::min_element(input)?.map_or(0, |it| it.0)),
        |_| each().enumerate().min_by_key(|it| it.1).map_or(0, |it| it.0),
    );
    compare(
        "find",
        input,
        |_| Ok(algo::find(input, 0)?.unwrap_or(LEN)),
        |_| each().position_first(|x| x == 0).unwrap_or(LEN),
    );
    compare(
        "collect_if",
        input,
        |a| algo::collect_if(input, a, is_low),
        |a| *a = each().filter(|&x| x < 1 << 31).collect(),
    );
    compare("sort", input, |a| algo::sort(a), |a| a.par_sort_unstable());
    compare(
        "sort_by",
        input,
        |a| algo::sort_by(a, op!(|x: u32, y: u32| x << 16 < y << 16)),
        |a| a.par_sort_by_key(|x| x << 16),
    );
}
