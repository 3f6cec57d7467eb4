//! The rank's cores, for algorithms on the host.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use rayon_core::{ThreadPool, ThreadPoolBuilder};

use crate::host::placement;
use crate::ops::fault::Fault;

/// Waking the threads takes about this long.
const WAKING: Duration = Duration::from_micros(40);
const MOST_PARTS: usize = 256;

/// The caller works too, so a rank with one core has none.
static HELPERS: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let helpers = Some(placement::take_cores() - 1).filter(|&it| it > 0)?;
    let pool = ThreadPoolBuilder::new().num_threads(helpers).stack_size(8 << 20);
    pool.thread_name(|_| "hetero".into()).build().ok()
});

/// How many threads work at once.
pub fn count() -> usize {
    HELPERS.as_ref().map_or(0, ThreadPool::current_num_threads) + 1
}

/// Consecutive ranges that cover `0..len`. They depend on nothing else, so neither do float sums.
#[derive(Clone, Copy)]
pub struct Parts {
    len: usize,
    size: usize,
}

impl Parts {
    /// All but the last are multiples of `grain`.
    pub fn new(len: usize, grain: usize) -> Self {
        Self { len, size: len.div_ceil(MOST_PARTS).max(1).next_multiple_of(grain) }
    }

    pub fn count(self) -> usize {
        self.len.div_ceil(self.size)
    }

    pub fn range(self, part: usize) -> Range<usize> {
        part * self.size..self.len.min((part * self.size).saturating_add(self.size))
    }
}

/// Does `work` on each number, and returns the results in order, or else the first fault. This
/// thread starts alone, and calls the others once it sees that the rest will take a while.
///
/// # Safety
///
/// It must be safe to do `work` on different numbers at once.
pub unsafe fn each<R: Copy>(
    numbers: Range<usize>,
    work: impl Fn(usize) -> Result<R, Fault>,
) -> Result<Vec<R>, Fault> {
    let (mut results, start) = (Vec::new(), (numbers.len() > 2).then(Instant::now));
    for number in numbers.clone() {
        let (done, left) = (results.len() as u32, (numbers.end - number) as u32);
        let is_long = done.is_power_of_two()
            && start.is_some_and(|it| it.elapsed() / done * left > 2 * WAKING);
        if is_long && count() > 1 {
            // SAFETY: the caller's promise.
            results.extend(unsafe { each_at_once(number..numbers.end, work) }?);
            break;
        }
        results.push(work(number)?);
    }
    Ok(results)
}

/// Like `each`, for work that is known to be long.
///
/// # Safety
///
/// As for `each`.
pub unsafe fn each_at_once<R: Copy>(
    numbers: Range<usize>,
    work: impl Fn(usize) -> Result<R, Fault>,
) -> Result<Vec<R>, Fault> {
    struct Shared<T>(T);
    // SAFETY: the caller's promise covers the work, and its results are plain data.
    unsafe impl<T> Sync for Shared<T> {}

    let (next, shared) = (AtomicUsize::new(numbers.start), Shared((work, Mutex::new(Vec::new()))));
    together(&|| {
        let Shared((work, results)) = &{ &shared };
        while let Some(number) = Some(next.fetch_add(1, Relaxed)).filter(|&it| it < numbers.end) {
            let result = work(number).inspect_err(|_| next.store(numbers.end, Relaxed));
            results.lock().expect("no thread panics while it pushes").push((number, result));
        }
    });
    let mut results = shared.0.1.into_inner().expect("a panic has been passed on");
    results.sort_unstable_by_key(|(number, _)| *number);
    results.into_iter().map(|(_, result)| result).collect()
}

fn together(work: &(dyn Fn() + Sync)) {
    let Some(helpers) = &*HELPERS else { return work() };
    helpers.in_place_scope(|scope| {
        (1..count()).for_each(|_| scope.spawn(|_| work()));
        work();
    });
}
