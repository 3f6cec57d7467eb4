//! Long inputs on the host, which the rank's threads share.

use std::collections::HashSet;
use std::ops::Deref;
use std::sync::Mutex;
use std::thread::{self, ThreadId};

use hetero::ops::Sum;
use hetero::{Result, algo, op};

use crate::support::random;

const LEN: usize = 300_007;

/// Notes which threads look at it.
struct Watched(Mutex<Vec<ThreadId>>);

impl Deref for Watched {
    type Target = u32;

    fn deref(&self) -> &u32 {
        self.0.lock().unwrap().push(thread::current().id());
        &1
    }
}

impl Watched {
    fn threads(&self) -> usize {
        HashSet::<ThreadId>::from_iter(self.0.lock().unwrap().drain(..)).len()
    }
}

#[test]
fn the_host_shares_out_all_but_writes_that_may_collide() -> Result<()> {
    static ONE: Watched = Watched(Mutex::new(Vec::new()));
    let (mut values, one) = (vec![0; LEN], op!(|_: usize| *ONE));
    // The other tests may keep the helpers busy for a while.
    let is_shared = (0..200).any(|_| algo::tabulate(&mut values, one).is_ok() && ONE.threads() > 1);
    assert_eq!(is_shared, thread::available_parallelism().unwrap().get() > 1);

    algo::scatter(0..LEN as u32, algo::map(0..LEN, one), &mut values)?;
    assert_eq!((ONE.threads(), values[1]), (1, LEN as u32 - 1));
    // Such an op could give another answer when a second thread asks.
    algo::copy_if(0..LEN as u32, &mut values, op!(|it: u32| it % 2 == *ONE))?;
    assert_eq!(ONE.threads(), 1);
    Ok(())
}

#[test]
fn the_host_gives_the_results_of_one_thread() -> Result<()> {
    let (values, mut found) = (random::<u32>(LEN, 0xff_ffff), vec![0; LEN]);
    algo::exclusive_scan(&values, &mut found, 3, Sum)?;
    assert!(found.iter().copied().eq(
        values.iter().scan(3_u32, |sum, &it| Some(std::mem::replace(sum, sum.wrapping_add(it))))
    ));

    let count = algo::copy_if(&values, &mut found, op!(|it: u32| it % 3 == 0))?;
    assert!(found[..count].iter().eq(values.iter().filter(|&it| it % 3 == 0)));

    let (mut sorted, mut expected) = (values.clone(), values.clone());
    algo::sort_by(&mut sorted, op!(|a: u32, b: u32| a % 100 < b % 100))?;
    expected.sort_by_key(|it| it % 100);
    assert!(sorted == expected);
    algo::sort(&mut sorted)?;
    expected.sort_unstable();
    assert!(sorted == expected);

    let first = algo::tabulate(&mut found, op!(|i: usize| 1 / (i % 100_000 != 99_999) as u32));
    assert!(first.unwrap_err().to_string().contains("element 99999:"));
    Ok(())
}
