//! Timing that survives a noisy machine.

use std::time::Instant;

/// The times of one way of doing something, one for each round.
#[derive(Clone, Debug, Default)]
pub struct Samples(Vec<f64>);

impl Samples {
    /// Adds the time of a round.
    pub fn push(&mut self, time: f64) {
        self.0.push(time);
    }

    /// The median time.
    pub fn median(&self) -> f64 {
        self.sorted()[self.0.len() / 2]
    }

    /// The mean of the faster half. A whole program's kernels take either of two times, from start
    /// to start, so its median jumps.
    pub fn of_faster_half(&self) -> f64 {
        let half = self.0.len().div_ceil(2);
        self.sorted()[..half].iter().sum::<f64>() / half as f64
    }

    fn sorted(&self) -> Vec<f64> {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        sorted
    }

    /// How many times longer this took than `other`: the median over rounds, so that a change in
    /// the machine's speed falls on both alike.
    pub fn over(&self, other: &Self) -> f64 {
        Self(self.0.iter().zip(&other.0).map(|(ours, theirs)| ours / theirs).collect()).median()
    }
}

/// Runs each of `ways` in turn, `rounds` times after one to warm up. Each returns its own time.
pub fn side_by_side<const N: usize>(
    rounds: usize,
    mut ways: [&mut dyn FnMut() -> f64; N],
) -> [Samples; N] {
    let mut samples = [(); N].map(|()| Samples::default());
    for round in 0..=rounds {
        for (way, samples) in ways.iter_mut().zip(&mut samples) {
            samples.0.extend(Some(way()).filter(|_| round > 0));
        }
    }
    samples
}

/// How long `work` takes.
pub fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_warm_up_is_dropped_and_ratios_pair_rounds() {
        let mut slow = [99.0, 2.0, 40.0, 6.0].into_iter();
        let mut fast = [99.0, 1.0, 20.0, 1.0].into_iter();
        let [slow, fast] =
            side_by_side(3, [&mut || slow.next().unwrap(), &mut || fast.next().unwrap()]);
        assert_eq!((slow.median(), fast.median(), slow.over(&fast)), (6.0, 1.0, 2.0));
        assert_eq!(slow.of_faster_half(), 4.0);
    }
}
