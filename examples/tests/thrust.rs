//! Runs each row of the manual's tables of Thrust's names. The build script extracts them.

#![cfg(feature = "opencl")]
#![allow(unused, clippy::all, reason = "each row starts from all values, and uses a few")]

use std::sync::LazyLock;

use hetero::{Device, DeviceVec, Result};

static DEVICE: LazyLock<Device> = LazyLock::new(|| Device::new().unwrap());

/// What a call returns and the vectors that it changes, in the words of the tables.
macro_rules! row {
    ($($vector:ident),*; $call:block after $($values:tt)*) => {
        (|| -> Result<String> {
            $($values)*
            let before = [$(format!("{} = {:?}", stringify!($vector), contents!($vector))),*];
            let returned = format!("{:?}", $call?);
            let after = [$(format!("{} = {:?}", stringify!($vector), contents!($vector))),*];
            let changed = after.into_iter().filter(|it| !before.contains(it));
            let returned = Some(returned).filter(|it| it != "()");
            Ok(Vec::from_iter(returned.into_iter().chain(changed)).join(", "))
        }) as fn() -> Result<String>
    };
}

fn check(rows: &[(&str, fn() -> Result<String>, &str)]) {
    assert!(rows.len() > 60);
    for (call, run, gives) in rows {
        assert_eq!(run().unwrap(), *gives, "{call}");
    }
}

#[test]
fn on_the_host() {
    macro_rules! contents {
        ($vector:ident) => {
            $vector
        };
    }
    check(&include!(concat!(env!("OUT_DIR"), "/thrust.rs")));
}

#[test]
fn on_a_device() {
    macro_rules! contents {
        ($vector:ident) => {
            $vector.to_vec()?
        };
    }
    macro_rules! vec {
        ($($elements:tt)*) => {
            DeviceVec::from_slice(&DEVICE, &[$($elements)*])?
        };
    }
    check(&include!(concat!(env!("OUT_DIR"), "/thrust.rs")));
}
