//! Rounds that allocate nothing, and messages past what an `int` counts.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::fs;

use hetero::mpi::start_all;

use crate::support::{UNCHECKED, assert_clean, job, on_both_wires, records};

thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: each call is passed to the system's allocator as it is.
#[expect(clippy::undocumented_unsafe_blocks, reason = "the one comment covers all")]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { System.dealloc(memory, layout) }
    }
}

#[test]
fn a_persistent_round_allocates_nothing() {
    assert_clean(&job(2, &UNCHECKED, |world| {
        on_both_wires(world, |comm| {
            for len in [1, 10_000] {
                let at_first = ALLOCATIONS.get();
                let mut outbox = comm.send_init(records(0, 0..len), 1 - comm.rank(), 0)?;
                let mut inbox = comm.recv_init(records(1, 0..len), 1 - comm.rank(), 0)?;
                let when_set_up = ALLOCATIONS.get();
                for _ in 0..10 {
                    start_all([&mut inbox, &mut outbox])?.wait()?;
                }
                assert!(at_first < when_set_up && ALLOCATIONS.get() == when_set_up);
                assert_eq!(inbox.buffer(), outbox.buffer());
            }
            Ok(())
        })
    }));
}

/// This sees the library's allocations too.
#[test]
#[cfg(target_os = "linux")]
fn memory_stays_flat_over_many_rounds() {
    let data_pages = || -> usize {
        let sizes = fs::read_to_string("/proc/self/statm").unwrap();
        sizes.split(' ').nth(5).unwrap().parse().unwrap()
    };
    assert_clean(&job(1, &UNCHECKED, |world| {
        let mut outbox = world.send_init([7_u64], 0, 0)?;
        let mut inbox = world.recv_init([0_u64], 0, 0)?;
        let mut rounds =
            |count| (0..count).try_for_each(|_| start_all([&mut inbox, &mut outbox])?.wait());
        rounds(1000)?;
        let before = data_pages();
        rounds(200_000)?;
        // A leak of one word a round would take 400 pages.
        assert!(data_pages() < before + 50);
        Ok(())
    }));
}

#[test]
fn messages_above_two_gibibytes_arrive() {
    const LEN: usize = (1 << 31) + 5;
    const MARKED: [usize; 5] = [0, (1 << 30) - 1, 1 << 30, 1 << 31, LEN - 1];
    let mark =
        |data: &mut [u8], round: u8| (1..).zip(MARKED).for_each(|(n, at)| data[at] = n * round);
    let check = |data: &[u8], round: u8| {
        assert_eq!(MARKED.map(|at| data[at]), [1, 2, 3, 4, 5].map(|n| n * round));
    };
    assert_clean(&job(2, &UNCHECKED, |world| {
        // The sender's pages are mostly never written, so they take no memory.
        let (sends, mut data) = (world.rank() == 0, vec![0_u8; LEN]);
        if sends {
            mark(&mut data, 1);
            world.send(&data, 1, 0)?;
            mark(&mut data, 2);
            data = world.isend(data, 1, 0)?.wait()?;
            mark(&mut data, 3);
        } else {
            assert_eq!(world.recv_into(&mut data, 0, 0)?.len, LEN);
            check(&data, 1);
            data = world.irecv(data, 0, 0)?.wait()?;
            check(&data, 2);
        }
        world.broadcast_into(&mut data, 0)?;
        check(&data, 3);

        if !sends {
            data = vec![8, 9];
        }
        if let Some(joined) = world.gather(&data, 1)? {
            check(&joined, 3);
            assert_eq!(joined[LEN..], [8, 9]);
        }
        Ok(())
    }));
}

#[test]
fn a_halo_round_allocates_nothing() {
    assert_clean(&job(2, &UNCHECKED, |world| {
        for len in [4, 40] {
            let block = world.cartesian([true; 3])?.block([len; 3], 1)?;
            let (mut halo, mut cells) = (block.halo()?, records(0, 0..block.len_with_ghosts()));
            (0..5).try_for_each(|_| halo.exchange(&mut cells))?;
            let before = ALLOCATIONS.get();
            (0..50).try_for_each(|_| halo.exchange(&mut cells))?;
            assert_eq!(ALLOCATIONS.get(), before);
        }
        Ok(())
    }));
}
