//! A host's cores are shared out among its ranks, however they are started.

use std::thread;

use crate::support::{Line, Probe, has};

/// The numbers that each rank prints.
fn numbers(line: Line) -> Vec<Vec<usize>> {
    let numbers = |line: &String| line.split(' ').skip(1).flat_map(str::parse).collect();
    line.sorted_lines().iter().map(numbers).collect()
}

/// The cores that this test may use, unless they are too few to share.
fn all_cores() -> Option<Vec<usize>> {
    let alone = Line::new(Probe::get().executable(), "/").words("cores").on_loopback();
    has("two cores", thread::available_parallelism().unwrap().get() >= 2)
        .then(|| numbers(alone).remove(0))
}

/// Each rank has printed the threads of its device, and then its cores.
#[track_caller]
fn assert_shared_out(line: Line, all: &[usize]) {
    let ranks = numbers(line);
    let mut together = Vec::new();
    for (&threads, cores) in ranks.iter().map(|rank| rank.split_first().unwrap()) {
        assert_eq!(threads, cores.len(), "{ranks:?}");
        assert!(threads.abs_diff(all.len() / ranks.len()) <= 1, "{ranks:?}");
        together.extend_from_slice(cores);
    }
    together.sort();
    assert_eq!(together, all);
}

#[test]
fn under_cargo_hetero() {
    let Some(all) = all_cores() else { return };
    for probe in Probe::all() {
        assert_shared_out(probe.hetero("run -n 1 device-cores"), &all);
        assert_shared_out(probe.hetero("run -n 2 device-cores"), &all);
    }
}

#[test]
fn under_plain_mpiexec() {
    let (Some(all), Some(mpich)) = (all_cores(), Probe::relinked()) else { return };
    assert_shared_out(Probe::get().mpiexec("-n 1", "device-cores"), &all);
    assert_shared_out(Probe::get().mpiexec("-n 2", "device-cores"), &all);
    assert_shared_out(mpich.mpiexec("-n 2", "device-cores"), &all);
}

#[test]
fn a_binding_that_was_asked_for_stays_and_sizes_the_device() {
    let (Some(_), Some(mpich)) = (all_cores(), Probe::relinked()) else { return };
    for probe in [Probe::get(), mpich] {
        // `timeout` stays between the launcher and the rank, as a user's script would.
        let ranks = numbers(probe.mpiexec("-n 1 -bind-to hwthread timeout 600", "device-cores"));
        assert!(matches!(ranks[0][..], [1, _]), "{ranks:?}");
    }
}

#[test]
fn sharing_can_be_turned_off() {
    let Some(all) = all_cores() else { return };
    let line = Probe::get().hetero("run -n 2 --env HETERO_SHARE_CORES=0 cores");
    assert_eq!(numbers(line), [all.clone(), all]);
}
