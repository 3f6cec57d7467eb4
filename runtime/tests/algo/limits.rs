//! Sizes at which counts overflow or devices give out, and many threads at once.

use hetero::ops::{Max, Sum};
use hetero::{DeviceVec, ErrorKind, algo, op};

use crate::support::DEVICE;

#[test]
fn counts_go_past_32_bits() -> hetero::Result<()> {
    let len = (1 << 32) + 5;
    assert_eq!(algo::reduce(algo::on(&*DEVICE, 0..len), 0_u64, Max)?, len - 1);

    let len = (1 << 31) + 5;
    let mut bytes = match DeviceVec::from_elem(&DEVICE, 1_u8, len) {
        Ok(bytes) => bytes,
        Err(error) => {
            assert!(error.to_string().contains(&format!("{len} bytes were asked for")), "{error}");
            eprintln!("skipped: {error}");
            return Ok(());
        }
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
