//! Finding and choosing cards, and what is said when there is none.

use hetero::ErrorKind::{System, Unavailable};
use hetero::ops::Sum;
use hetero::{Backend, Device, DeviceVec, Result, algo, cuda};

use crate::support::{assert_fails, emulated};

fn sum_on(device: &Device) -> Result<()> {
    assert_eq!(algo::reduce(algo::on(device, 0..100), 0, Sum)?, 4950);
    Ok(())
}

#[test]
fn the_ranks_of_a_host_share_its_cards() {
    emulated(
        &[("CUDA_EMULATOR_CARDS", "3"), ("MPI_LOCALRANKID", "4"), ("HETERO_DEVICE", "")],
        || {
            let list = Device::list()?;
            let first = list.iter().position(|it| it.backend == Backend::Cuda).unwrap();
            assert_eq!((first > 0, list.len() - first), (cfg!(feature = "opencl"), 3));
            let (own, last) = (Device::select("cuda")?, Device::select(&(first + 2).to_string())?);
            assert_eq!([cuda::ordinal(&own), cuda::ordinal(&last)], [1, 2]);
            // Each call has the context of its own card, on any thread.
            std::thread::scope(|scope| {
                scope.spawn(|| sum_on(&own).and(sum_on(&last))).join().unwrap()
            })
        },
    );
}

#[test]
fn a_driver_that_is_too_old_is_named() {
    emulated(&[("CUDA_EMULATOR_VERSION", "11080")], || {
        assert_fails(Device::new(), Unavailable, &["too old", "CUDA 11.8", "version 525 or later"]);
        Ok(())
    });
}

#[test]
fn a_driver_without_a_card_leaves_the_other_devices() {
    emulated(&[("CUDA_EMULATOR_CARDS", "0")], || {
        assert_fails(Device::new(), Unavailable, &["no card", "nvidia-smi"]);
        assert_eq!(Device::select("").is_ok(), cfg!(feature = "opencl"));
        Ok(())
    });
}

#[test]
fn a_card_that_is_newer_than_nvrtc_gets_ptx() {
    emulated(&[("CUDA_EMULATOR_ARCHITECTURE", "150")], || sum_on(&Device::new()?));
}

#[test]
fn a_card_that_is_older_than_nvrtc_is_named() {
    emulated(&[("CUDA_EMULATOR_ARCHITECTURE", "35")], || {
        assert_fails(Device::new(), Unavailable, &["sm_35"]);
        Ok(())
    });
}

#[test]
fn running_out_of_memory_does_no_harm() {
    emulated(&[("CUDA_EMULATOR_MEMORY", "10000000")], || {
        let device = Device::new()?;
        let mut bytes = DeviceVec::from_elem(&device, 1_u8, 4_000_000)?;
        // This leaves as much scratch memory idle.
        algo::remove(&mut bytes, 0)?;
        let copy = bytes.try_clone()?;
        assert_fails(bytes.try_clone(), System, &["4000000 bytes", "CUDA_ERROR_OUT_OF_MEMORY"]);
        drop(copy);
        bytes.push(2)?;
        assert_eq!(bytes.slice(3_999_999..).to_vec()?, [1, 2]);
        Ok(())
    });
}

#[cfg(feature = "opencl")]
mod beside_opencl {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use hetero::image::Image2d;
    use hetero::{Pipe, opencl};

    use super::*;

    #[hetero::kernels(source = "kernel void idle() {}")]
    mod in_opencl {}

    #[hetero::kernels(language = "cuda", source = "__global__ void idle() {}")]
    mod in_cuda {}

    fn panic_of<R>(call: impl FnOnce() -> R) -> String {
        *catch_unwind(AssertUnwindSafe(call)).err().unwrap().downcast().unwrap()
    }

    #[test]
    fn what_belongs_to_the_other_back_end_says_how_to_choose() {
        emulated(&[], || {
            let (cpu, card) = (Device::select("cpu")?, Device::select("cuda")?);
            let to_opencl = ["needs a device of OpenCL", "HETERO_DEVICE"];
            assert_fails(in_opencl::load(&card), Unavailable, &to_opencl);
            assert_fails(Pipe::<u32>::new(&card, 1), Unavailable, &to_opencl);
            assert_fails(Image2d::from_elem(&card, 0.0_f32, [1, 1]), Unavailable, &to_opencl);
            assert_fails(
                in_cuda::load(&cpu),
                Unavailable,
                &["`in_cuda`", "Device::select(\"cuda\")"],
            );
            // SAFETY: null is allowed.
            unsafe {
                assert_fails(
                    opencl::from_raw::<u8>(&card, std::ptr::null_mut(), 0),
                    Unavailable,
                    &to_opencl,
                );
                assert_fails(
                    cuda::from_raw::<u8>(&cpu, std::ptr::null_mut(), 0),
                    Unavailable,
                    &["CUDA"],
                );
            }
            let (on_cpu, mut on_card) =
                (DeviceVec::from_elem(&cpu, 1, 2)?, DeviceVec::from_elem(&card, 0, 2)?);
            assert!(panic_of(|| opencl::as_raw(&on_card)).contains(to_opencl[0]));
            assert!(panic_of(|| opencl::queue(&card)).contains(to_opencl[0]));
            assert!(panic_of(|| cuda::as_raw(&on_cpu)).contains("needs a device of CUDA"));
            assert!(algo::mismatch(&on_cpu, &on_card).is_err());
            algo::copy(&on_cpu, &mut on_card)?;
            assert_eq!(on_card.to_vec()?, [1, 1]);
            Ok(())
        });
    }
}
