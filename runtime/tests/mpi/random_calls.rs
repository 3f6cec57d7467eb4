//! Ranks make collectives that differ at random in their call, type, length, root and op.

use std::time::Duration;
use std::{env, process, thread};

use hetero::mpi::Wire;
use hetero::ops::{Max, Sum};
use hetero::{Comm, Datatype, Result};
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::support::{Record, UNCHECKED, assert_clean, assert_no_crash, job, record};

/// Elements around each buffer, which no call may touch.
const MARGIN: usize = 4096;
const LENS: [usize; 6] = [0, 3, 30, 600, 6000, 60_000];

#[derive(Clone, Copy, Debug, PartialEq)]
struct Plan {
    call: usize,
    element: usize,
    len: usize,
    root: usize,
}

impl Plan {
    fn random(random: &mut TestRng, ranks: usize) -> Self {
        let mut below = |end| random.random_range(0..end);
        Self {
            call: below(15),
            element: below(4),
            len: LENS[below(LENS.len())],
            root: below(ranks),
        }
    }

    /// The plans of all ranks for one round. One rank may differ in one respect, or in all.
    fn of_all(random: &mut TestRng, ranks: usize) -> Vec<Self> {
        let (common, other) = (Self::random(random, ranks), Self::random(random, ranks));
        let mut plans = vec![common; ranks];
        plans[random.random_range(0..ranks)] = match random.random_range(0..7) {
            0 => Self { call: other.call, ..common },
            1 => Self { element: other.element, ..common },
            2 => Self { len: other.len, ..common },
            3 => Self { root: other.root, ..common },
            4 => other,
            _ => common,
        };
        plans
    }

    fn run(self, comm: &Comm) -> Result<()> {
        match self.element {
            0 => self.run_on(comm, 200_u8, 9),
            1 => self.run_on(comm, true, false),
            2 => self.run_on(comm, [i64::MIN; 4], [9; 4]),
            _ => self.run_on::<Record>(comm, record(200, 1), record(9, 9)),
        }
    }

    /// Every rank gives `value`, so whatever a call returns must be that.
    fn run_on<T: Datatype + PartialEq>(self, comm: &Comm, value: T, margin: T) -> Result<()> {
        let (Self { len, root, .. }, first) = (self, |a: T, _| a);
        let data = vec![value; len];
        let mut memory = [vec![margin; MARGIN], data.clone(), vec![margin; MARGIN]].concat();
        let buffer = &mut memory[MARGIN..][..len];
        let number = |got: i64, right| assert_eq!(got, right);
        let got = match self.call {
            0 => comm.barrier().map(|()| vec![]),
            1 => comm.broadcast(&data, root),
            2 => comm.broadcast_into(buffer, root).map(|()| vec![]),
            3 => comm.broadcast_value(value, root).map(|it| vec![it]),
            4 => comm.gather(&data, root).map(Option::unwrap_or_default),
            5 => comm.all_gather(&data),
            6 => comm.all_gather_value(value),
            7 => comm.scatter(&vec![&data; comm.size()], root),
            8 => comm.all_to_all(&vec![&data; comm.size()]).map(|it| it.concat()),
            9 => comm.all_to_all_into(&data, buffer).map(|()| vec![]),
            10 => comm.all_reduce_each(buffer, first).map(|()| vec![]),
            11 => comm.reduce_each(buffer, first, root).map(|()| vec![]),
            12 => comm.inclusive_scan(value, first).map(|it| vec![it]),
            13 => comm
                .all_reduce([i64::MIN; 4], Max)
                .map(|it| number(it[0], i64::MIN))
                .map(|()| vec![]),
            _ => comm.all_reduce(1, Sum).map(|it| number(it, comm.size() as i64)).map(|()| vec![]),
        };
        let (before, after) = (&memory[..MARGIN], &memory[MARGIN + len..]);
        assert!(before.iter().chain(after).all(|it| *it == margin), "a write outside the buffer");
        assert!(memory[MARGIN..][..len].iter().all(|it| *it == value), "an invalid value");
        got.map(|got| assert!(got.iter().all(|it| *it == value), "an invalid value"))
    }
}

fn random(seed: u8) -> TestRng {
    TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32])
}

#[test]
fn on_the_packed_wire_all_ranks_fail_or_none_does() {
    assert_clean(&job(3, &UNCHECKED, |world| {
        let (mut random, mut failures) = (random(1), 0);
        for round in 0..400 {
            let plans = Plan::of_all(&mut random, world.size());
            let failed = plans[world.rank()].run(world).is_err();
            assert_eq!(world.all_gather_value(failed)?, [failed; 3], "round {round}: {plans:?}");
            assert!(!failed || plans.iter().any(|it| *it != plans[0]), "round {round}: {plans:?}");
            failures += usize::from(failed);
        }
        assert!((100..300).contains(&failures), "{failures} failures");
        Ok(())
    }));
}

/// Calls that C code could match are not compared there, so a job may also hang or abort, and a
/// value that was sent may come to the wrong call. The plans that could cause that are left out.
#[test]
fn on_the_typed_wire_nothing_is_overrun() {
    for seed in 0..4 {
        let job = job(2, &[("SEED", &seed.to_string())], |world| {
            world.barrier()?;
            world.set_wire(Wire::Typed);
            let mut random = random(env::var("SEED").unwrap().parse().unwrap());
            thread::spawn(|| {
                thread::sleep(Duration::from_secs(2));
                eprintln!("stopped");
                process::exit(3)
            });
            loop {
                let plans = Plan::of_all(&mut random, world.size());
                let is_open = |plan: &Plan| [3, 13, 14].contains(&plan.call);
                if plans[0] == plans[1] || !plans.iter().all(is_open) {
                    let _ = plans[world.rank()].run(world);
                }
            }
        });
        assert_no_crash(&job, &["stopped"]);
    }
}
