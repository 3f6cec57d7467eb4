//! Kernels that crash, and so poison their context.

use hetero::ErrorKind::Fault;
use hetero::{Device, DeviceVec, Result, algo};

use crate::support::{assert_fails, emulated, on_cuda};

#[hetero::kernels(
    language = "cuda",
    source = r"
    __global__ void harmless(int *to) { *to = 1; }
    __global__ void stray(int *to) { *to = 1; }
    __global__ void askew(char *bytes) { *(volatile int *)(bytes + 1) = 1; }
    __global__ void doubt(int value) { assert(value > 0); }
"
)]
mod risky {}

/// Launches `harmless` and then `stray`, which gets a null pointer.
fn crash(device: &Device, waits_between: bool) -> Result<()> {
    let (kernels, mut values) = (risky::load(device)?, DeviceVec::from_elem(device, 0, 1)?);
    // SAFETY: the second launch is not sound, but a null pointer only ends the kernel.
    unsafe {
        kernels.harmless(1, &mut values)?;
        waits_between.then(|| device.finish()).transpose()?;
        kernels.stray(1, &mut DeviceVec::new(device))?;
    }
    values.to_vec().map(drop)
}

#[test]
fn a_crash_names_its_kernel_then_and_on_each_later_call() {
    on_cuda(|device| {
        let (kernels, mut values) = (risky::load(device)?, DeviceVec::from_elem(device, 0, 9)?);
        let other = Device::select("cuda")?;
        let words = ["the kernel `risky::stray`", "CUDA_ERROR_ILLEGAL_ADDRESS"];
        assert_fails(crash(device, true), Fault, &words);
        assert_fails(device.finish(), Fault, &words);
        assert_fails(other.finish(), Fault, &words);
        assert_fails(values.get(0), Fault, &words);
        assert_fails(values.push(1), Fault, &words);
        assert_fails(algo::sort(&mut values), Fault, &words);
        // SAFETY: one thread writes one element.
        assert_fails(unsafe { kernels.harmless(1, &mut values) }, Fault, &words);
        assert_fails(risky::load(device), Fault, &words);
        assert_fails(Device::select("cuda"), Fault, &words);
        Ok(())
    });
}

#[test]
fn all_kernels_that_were_pending_are_suspects() {
    on_cuda(|device| {
        assert_fails(
            crash(device, false),
            Fault,
            &["`risky::harmless`, `risky::stray`", "CUDA_LAUNCH_BLOCKING=1"],
        );
        Ok(())
    });
}

#[test]
fn blocking_launches_leave_one_suspect() {
    emulated(&[("CUDA_LAUNCH_BLOCKING", "1")], || {
        assert_fails(crash(&Device::new()?, false), Fault, &["the kernel `risky::stray`"]);
        Ok(())
    });
}

#[test]
fn a_misaligned_store_is_a_fault() {
    on_cuda(|device| {
        let (kernels, mut bytes) = (risky::load(device)?, DeviceVec::from_elem(device, 0, 8)?);
        // SAFETY: the store is within the vector, and only ends the kernel.
        unsafe { kernels.askew(1, &mut bytes)? };
        // The wait of this drop is the first to meet the fault.
        drop(bytes);
        assert_fails(device.finish(), Fault, &["`risky::askew`", "MISALIGNED"]);
        Ok(())
    });
}

#[test]
fn a_failed_assertion_is_a_fault() {
    on_cuda(|device| {
        // SAFETY: the kernel touches no memory.
        unsafe { risky::load(device)?.doubt(1, 0)? };
        assert_fails(device.finish(), Fault, &["`risky::doubt`", "CUDA_ERROR_ASSERT"]);
        Ok(())
    });
}
