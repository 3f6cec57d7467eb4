//! Sizes at which counts overflow or devices give out, and many threads at once.

use hetero::ops::{Max, Sum};
use hetero::{DeviceVec, ErrorKind, algo, op};

use crate::drivers::or_skip;
use crate::support::DEVICE;

#[test]
fn counts_go_past_32_bits() -> hetero::Result<()> {
    let len = (1 << 32) + 5;
    assert_eq!(algo::reduce(algo::on(&*DEVICE, 0..len), 0_u64, Max)?, len - 1);

    let len = (1 << 31) + 5;
    let bytes = DeviceVec::from_elem(&DEVICE, 1_u8, len).ok();
    let Some(mut bytes) = or_skip(bytes, "a device that allocates over 2 GiB") else {
        return Ok(());
    };
    algo::inclusive_scan_in_place(&mut bytes, Sum)?;
    assert_eq!(bytes.slice(len - 2..).to_vec()?, [4, 5]);
    Ok(())
}

#[test]
fn a_vector_past_the_limit_names_both_sizes() {
    let error = DeviceVec::from_elem(&DEVICE, 0_u64, 1 << 60).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Length);
    assert!(error.to_string().starts_with("9223372036854775808 bytes were asked for, but"));
    assert!(error.to_string().contains("allocates at most"), "{error}");
}

#[test]
fn large_values_work_up_to_a_stated_limit() -> hetero::Result<()> {
    let rows = Vec::from_iter((0..40).rev().map(|it| [it; 1000]));
    assert_eq!(both!(a = rows => algo::reduce(&*a, [1_u32; 1000], Sum)).0, [781; 1000]);

    let mut huge = DeviceVec::from_elem(&DEVICE, [0_u8; 20_000], 2)?;
    let error = algo::reverse(&mut huge).unwrap_err();
    assert!(error.to_string().contains("the limit is 16384"), "{error}");
    Ok(())
}

#[test]
fn the_limit_for_values_counts_no_key_or_index() {
    let rows = [3, 1, 2].map(|it| [it; 4096]);
    let sorted = both!(k = [3_u8, 1, 2], v = rows => algo::sort_by_key(k, v)).2;
    assert_eq!(sorted, [1, 2, 3].map(|it| [it; 4096]));
    let less = op!(|a: [u32; 4096], b: [u32; 4096]| a[9] < b[9]);
    assert_eq!(both!(a = rows => algo::min_element_by(&*a, less)).0, Some((1, rows[1])));
    assert_eq!(both!(a = rows, b = sorted => algo::swap(a, b)).2, rows);
    let (_, _, totals) =
        both!(a = rows, b = rows => algo::inclusive_scan_by_key(0..3, &*a, b, Sum));
    assert_eq!(totals, rows);
}

#[test]
fn an_op_that_could_overflow_the_stack_is_refused() -> hetero::Result<()> {
    let row = op!(|i: usize| [i as u64; 2048][i]);
    let few = op!(|i: usize| row.call(i) + row.call(i) + row.call(i) + row.call(i));
    let more = op!(|i: usize| few.call(i) + few.call(i) + few.call(i) + few.call(i));
    let many = op!(|i: usize| more.call(i) + more.call(i) + more.call(i) + more.call(i));
    let most = op!(|i: usize| many.call(i) + many.call(i) + many.call(i) + many.call(i));
    let mut sums = DeviceVec::from_elem(&DEVICE, 0, 2)?;
    algo::tabulate(&mut sums, few)?;
    let error = algo::tabulate(&mut sums, most).unwrap_err();
    assert!(error.to_string().contains("the limit is 4194304"), "{error}");
    assert_eq!(sums.to_vec()?, [0, 4]);
    Ok(())
}

#[test]
fn a_lazy_input_past_the_limit_is_an_error() {
    let ones = algo::on(&*DEVICE, algo::constant(1_usize, usize::MAX));
    assert_eq!(algo::reduce(ones, 0, Sum).unwrap_err().kind(), ErrorKind::Length);
}

#[test]
fn an_iterator_past_the_limit_is_an_error() -> hetero::Result<()> {
    let error = DeviceVec::from_iter(&DEVICE, 0..usize::MAX).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Length);
    let mut vector = DeviceVec::from_slice(&DEVICE, &[1_u8])?;
    assert_eq!(vector.extend(std::iter::repeat(2)).unwrap_err().kind(), ErrorKind::Length);
    assert_eq!(vector.to_vec()?, [1]);
    Ok(())
}

#[cfg(feature = "opencl")]
#[hetero::kernels(source = "kernel void idle() {}")]
mod nothing {}

#[test]
#[cfg(feature = "opencl")]
fn more_groups_than_a_driver_counts_are_an_error() {
    use hetero::Grid;

    use crate::drivers::within;

    within(Some(vec![("HETERO_DEVICE", "Portable".into())]), || {
        let kernels = nothing::load(&DEVICE)?;
        // SAFETY: the kernel does nothing.
        let launch = |grid| unsafe { kernels.idle(grid) }.and_then(|()| DEVICE.finish());
        // The second is of primes, so the driver would choose groups of one.
        for grid in [Grid::new([1 << 16; 2]).group([1, 1]), Grid::new([65_537; 2])] {
            let error = launch(grid).unwrap_err();
            assert!(error.to_string().contains("at most 4294967295"), "{error}");
        }
        launch(Grid::new([1 << 16; 2]))
    });
}

/// llvmpipe ends a work-item's loops after 65,535 rounds.
#[test]
fn a_loop_runs_to_its_end_or_is_an_error() -> hetero::Result<()> {
    let mut counts = DeviceVec::from_slice(&DEVICE, &[100_000_u32])?;
    let count_evens = op!(|end: u32| {
        let mut evens = 0;
        for number in 0..end {
            evens += 1 - number % 2;
        }
        evens
    });
    let outcome = algo::for_each(&mut counts, count_evens);
    if DEVICE.info().name.starts_with("llvmpipe") {
        assert!(outcome.unwrap_err().to_string().contains("cut a long loop short"));
    } else {
        assert_eq!(outcome.and_then(|()| counts.get(0))?, 50_000);
    }
    Ok(())
}

#[test]
fn each_thread_gets_its_own_result_and_its_own_fault() {
    std::thread::scope(|scope| {
        for divisor in 0..8_u32 {
            scope.spawn(move || {
                for _ in 0..50 {
                    let shares = algo::map(0_u32..1000, op!(|it: u32| it / divisor));
                    let total = algo::reduce(algo::on(&*DEVICE, shares), 0, Sum);
                    assert_eq!(total.ok(), (0..1000_u32).map(|it| it.checked_div(divisor)).sum());
                }
            });
        }
    });
}
