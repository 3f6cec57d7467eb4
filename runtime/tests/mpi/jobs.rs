//! How jobs and `#[hetero::test]`s start and end.

use std::time::{Duration, UNIX_EPOCH};

use hetero::mpi::Wire;
use hetero::{Comm, Result};
use hetero_launch::Captured;

use crate::support::{assert_clean, assert_says, job, record};

/// Rank 1 notes the time and returns, while the others wait for it.
fn strand_the_others(world: &Comm) -> Result<()> {
    if world.rank() != 1 {
        world.recv::<u8>(1, 0)?;
    }
    eprintln!("failing at {}", UNIX_EPOCH.elapsed().unwrap().as_millis());
    Ok(())
}

#[track_caller]
fn assert_ended_soon(job: &Captured, cause: &str) {
    assert!(job.code.is_some_and(|code| code != 0), "{job:?}");
    assert_says(&job.stderr, &[cause]);
    let failed = job.stderr.lines().find_map(|it| it.strip_prefix("failing at ")?.parse().ok());
    let since = UNIX_EPOCH.elapsed().unwrap() - Duration::from_millis(failed.unwrap());
    assert!(since < Duration::from_secs(5), "it took {since:?}");
}

#[test]
fn a_panic_on_one_rank_ends_the_job() {
    let job = job(2, &[], |world| strand_the_others(world).map(|()| panic!("out of fuel")));
    assert_ended_soon(&job, "error: rank 1: panicked: out of fuel");
}

#[test]
fn an_error_on_one_rank_ends_the_job_despite_its_requests() {
    let job = job(2, &[], |world| {
        strand_the_others(world)?;
        let _unmatched = (world.isend(vec![0_u8; 1 << 22], 0, 1)?, world.irecv([0_u8], 0, 1)?);
        world.send_value(1, 9, 0)
    });
    assert_ended_soon(&job, "error: rank 1: send_value at");
}

#[test]
fn derived_types_requests_and_communicators_are_freed_without_a_word() {
    assert_clean(&job(2, &[("HETERO_WIRE", " Typed ")], |world| {
        assert_eq!(world.wire(), Wire::Typed);
        let twin = world.duplicate()?;
        twin.all_gather(&[record(0, 1)])?;
        twin.all_gather(&[(1_u8, [record(0, 1); 2])])?;
        twin.all_reduce((1_u8, 2.5), |a: (u8, f64), _| a)?;
        twin.recv_init([(1_u16, 2_u64)], 0, 0).map(drop)
    }));
}

#[test]
fn a_setting_that_means_nothing_is_refused() {
    for (name, choices) in [("HETERO_WIRE", "`packed` or `typed`"), ("HETERO_CHECK", "`0` or `1`")]
    {
        let job = job(1, &[(name, "maybe")], |_| Ok(()));
        assert_ne!(job.code, Some(0));
        assert_says(&job.stderr, &[&format!("{name} is `maybe`, but must be {choices}")]);
    }
}

#[hetero::test(ranks = 3)]
#[should_panic(expected = "error: rank 2: panicked: only here")]
fn a_failed_test_names_its_rank(world: &Comm) -> Result<()> {
    assert!(world.rank() != 2, "only here");
    world.barrier()
}

#[hetero::test(ranks = 1, timeout = 1)]
#[should_panic(expected = "ran past its limit")]
fn a_test_that_hangs_is_stopped(_: &Comm) {
    std::thread::sleep(Duration::MAX);
}
