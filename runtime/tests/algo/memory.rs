//! How much memory calls hold, and what they do when it runs out. Each test has its own process,
//! whose memory is that of a device on the CPU.

use hetero::{DeviceVec, ErrorKind, Result, algo, op};

use crate::drivers::within;
use crate::support::DEVICE;

const MIB: usize = 1 << 20;

fn alone(body: impl FnOnce() -> Result<()>) {
    within(Some(vec![("HETERO_DEVICE", "Portable".into())]), body);
}

/// A figure of `/proc/self/status`, in bytes.
fn status(name: &str) -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(name)).unwrap();
    line.trim_matches([':', '\t', ' ', 'k', 'B']).parse::<usize>().unwrap() << 10
}

/// Checks that `rounds` calls of `step`, which never wait, raise the peak by at most `most` bytes.
fn check_growth(rounds: usize, most: usize, mut step: impl FnMut() -> Result<()>) -> Result<()> {
    // The driver compiles in the first call.
    step().and_then(|()| DEVICE.finish())?;
    std::fs::write("/proc/self/clear_refs", "5").unwrap();
    let before = status("VmHWM");
    (0..rounds).try_for_each(|_| step())?;
    DEVICE.finish()?;
    let growth = status("VmHWM").saturating_sub(before);
    assert!(growth <= most, "the peak grew by {} MiB", growth / MIB);
    Ok(())
}

/// Lets this process take only `bytes` more.
fn limit_memory(bytes: usize) {
    let most = (status("VmData") + bytes) as libc::rlim_t;
    let limit = libc::rlimit { rlim_cur: most, rlim_max: most };
    // SAFETY: the pointer is to a live limit.
    assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_DATA, &limit) }, 0);
}

#[test]
fn pending_work_holds_few_dropped_vectors() {
    alone(|| {
        let original = DeviceVec::from_elem(&DEVICE, 1.0_f32, MIB / 4)?;
        check_growth(150, 64 * MIB, || {
            algo::for_each(&mut original.try_clone()?, op!(|it: f32| it.sin()))
        })
    });
}

#[test]
fn pending_launches_are_bounded() {
    alone(|| {
        let mut value = DeviceVec::from_elem(&DEVICE, 1_u64, 1)?;
        // The others queue up behind one long launch.
        let mut turns = [1, 1 << 29].into_iter();
        check_growth(40_000, 16 * MIB, || {
            let turns: u64 = turns.next().unwrap_or(1);
            let stir = op!(|mut it: u64| {
                for turn in 0..turns {
                    it = (it ^ turn).wrapping_mul(it | 3);
                }
                it
            });
            algo::for_each(&mut value, stir)
        })
    });
}

#[test]
fn inserts_take_about_the_vectors_size() {
    alone(|| {
        for rounds in [50, 500] {
            let mut values = DeviceVec::from_elem(&DEVICE, 1_u32, 1_000_000)?;
            check_growth(rounds, 16 * MIB, || values.insert(0, 2))?;
            assert_eq!(values.slice(rounds..rounds + 2).to_vec()?, [2, 1]);
        }
        Ok(())
    });
}

#[test]
fn the_spare_copy_of_a_growing_vector_is_reused() {
    alone(|| {
        let mut values = DeviceVec::from_elem(&DEVICE, 1_u32, 900_000)?;
        check_growth(100, 16 * MIB, || {
            values.extend_from_slice(&[2; 1000])?;
            algo::remove(&mut values, 0).map(drop)
        })
    });
}

#[test]
fn a_push_succeeds_where_doubling_does_not_fit() {
    alone(|| {
        let mut values = DeviceVec::from_elem(&DEVICE, 1_u8, 128 * MIB)?;
        DEVICE.finish()?;
        limit_memory(150 * MIB);
        values.push(2)?;
        assert_eq!(values.slice(128 * MIB - 1..).to_vec()?, [1, 2]);

        let error = values.reserve(256 * MIB).unwrap_err();
        assert_eq!((error.kind(), values.len()), (ErrorKind::System, 128 * MIB + 1));
        Ok(())
    });
}

#[test]
fn idle_scratch_gives_way_to_an_allocation() {
    alone(|| {
        let mut values = DeviceVec::from_elem(&DEVICE, 1_u64, 16 * MIB)?;
        algo::remove(&mut values, 0)?;
        DEVICE.finish()?;
        limit_memory(32 * MIB);
        assert_eq!(values.try_clone()?.get(16 * MIB - 1)?, 1);
        Ok(())
    });
}
