//! Macros and options that are set while the program runs, and variables on two streams.

#![allow(clippy::undocumented_unsafe_blocks, reason = "each kernel touches one element")]

use hetero::{BuildOptions, DeviceVec, ErrorKind, algo};

use crate::support::{assert_fails, on_cuda};

#[hetero::kernels(
    language = "cuda",
    source = "
    #ifndef GAIN
    #define GAIN 1
    #endif
    #define OWN 2.5f
    struct Row { int cells[SIDE]; };
    __constant__ int bias[1];
    __global__ void rows(Row *rows) { rows->cells[0] = OWN; }
    template <int LEN> __global__ void __launch_bounds__(THREADS) put(int *out) {
        __shared__ volatile int room[LEN];
        room[LEN - 1] = GAIN;
        *out = room[LEN - 1] + bias[0];
    }
",
    define(TILE = 4),
    defaults(SIDE = 2, THREADS = 64),
    instances(put = "put<THREADS>")
)]
mod tunable {}

#[test]
fn values_reach_kernels_templates_and_limits() {
    on_cuda(|device| {
        let options = BuildOptions::from([("GAIN", -7), ("THREADS", 128)]).option("--fmad=false");
        let (mut kernels, stream) = (tunable::load_with(device, options)?, device.stream()?);
        let limits = kernels.put_limits()?;
        assert_eq!((limits.max_group_size, limits.local_memory), (128, 512));

        let mut out = DeviceVec::from_elem(device, 0, 2)?;
        for at in 0..2 {
            algo::fill(&mut kernels.bias().on_mut(&stream)?, 100 + at as i32)?;
            unsafe { kernels.put(1, &mut out.slice_mut(at..))? };
        }
        assert_eq!(out.on(&stream)?.to_vec()?, [93, 94]);
        Ok(())
    });
}

#[test]
fn a_value_that_does_not_fit_is_named() {
    on_cuda(|device| {
        let load = |name, value| tunable::load_with(device, [("GAIN", 2), (name, value)]);
        assert_fails(load("SIDE", 3), ErrorKind::Mismatch, &["`SIDE` set to 3"]);
        assert_fails(
            load("OWN", 3),
            ErrorKind::Build,
            &["`OWN` set to 3", "outside of an #ifndef"],
        );
        assert_fails(load("TILE", 3), ErrorKind::InvalidInput, &["`TILE` cannot be 3"]);
        let outcome = tunable::load_with(device, BuildOptions::new().option("--pre-include=x"));
        assert_fails(outcome, ErrorKind::InvalidInput, &["--use_fast_math"]);
        Ok(())
    });
}
