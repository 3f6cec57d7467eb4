//! Other CUDA code on hetero's memory and the reverse, played by the driver's own calls.

use std::ffi::c_void;
use std::ptr::null_mut;

use hetero::ErrorKind::{InvalidInput, Length};
use hetero::{Buffer, BufferMut, Device, DeviceVec, algo, cuda, op};

use crate::support::{assert_fails, driver, emulated, on_cuda};

type Raw = *mut c_void;

fn current_context() -> Raw {
    let mut context = null_mut();
    assert_eq!(driver::<extern "C" fn(&mut Raw) -> i32>("cuCtxGetCurrent")(&mut context), 0);
    context
}

#[test]
fn memory_passes_both_ways() {
    on_cuda(|device| {
        let mut ours = DeviceVec::from_slice(device, &[1, 2, 3, 4])?;
        assert_eq!(current_context(), cuda::context(device));
        let mut theirs = null_mut();
        assert_eq!(
            driver::<extern "C" fn(&mut *mut i32, usize) -> i32>("cuMemAlloc_v2")(&mut theirs, 12),
            0
        );

        // On hetero's stream, and then on the default one, no wait is needed.
        algo::for_each(&mut ours, op!(|it: i32| it * 10))?;
        let copy =
            driver::<extern "C" fn(*mut i32, *mut i32, usize, Raw) -> i32>("cuMemcpyDtoDAsync_v2");
        assert_eq!(copy(theirs, cuda::as_raw(&ours.slice(2..)), 8, cuda::stream(device)), 0);
        algo::for_each(&mut ours, op!(|it: i32| it + 1))?;
        assert_eq!(copy(theirs.wrapping_add(2), cuda::as_raw(&ours), 4, null_mut()), 0);

        // SAFETY: the memory is from `cuMemAlloc`, and its three elements have been written.
        let mut adopted = unsafe { cuda::from_raw(device, theirs, 3)? };
        adopted.push(5)?;
        assert_eq!(adopted.to_vec()?, [30, 40, 11, 5]);
        let free = driver::<extern "C" fn(*mut i32) -> i32>("cuMemFree_v2");
        assert_eq!(free(cuda::into_raw(ours)), 0);
        assert_eq!(current_context(), cuda::context(device));
        Ok(())
    });
}

#[test]
fn a_wrong_pointer_is_refused_and_left_to_its_owner() {
    emulated(&[("CUDA_EMULATOR_CARDS", "2")], || {
        let (device, other) = (Device::select("card 0")?, Device::select("card 1")?);
        other.finish()?;
        assert_eq!(current_context(), cuda::context(&device));
        let address = cuda::into_raw(DeviceVec::from_elem(&device, 7_u32, 4)?);
        assert!(cuda::into_raw(DeviceVec::<u32>::new(&device)).is_null());
        // SAFETY: only the last call succeeds, and its memory holds four elements.
        unsafe {
            assert_fails(cuda::from_raw(&device, address, 5), Length, &["20 bytes", "16"]);
            assert_fails(
                cuda::from_raw(&device, address.add(1), 1),
                InvalidInput,
                &["not the start"],
            );
            assert_fails(cuda::from_raw(&other, address, 1), InvalidInput, &["on card 0"]);
            assert_fails(
                cuda::from_raw(&device, &raw mut *Box::new(0), 1),
                InvalidInput,
                &["not a device's"],
            );
            assert_fails(cuda::from_raw::<u32>(&device, null_mut(), 1), Length, &["null"]);
            assert_eq!(cuda::from_raw(&device, address, 4)?.to_vec()?, [7; 4]);
        }
        Ok(())
    });
}

#[test]
fn page_locked_memory_is_reused() {
    emulated(&[], || {
        let mut values = DeviceVec::from_elem(&Device::new()?, 0_u32, 200_000)?;
        let times_pinned = driver::<extern "C" fn() -> usize>("cuda_emulator_times_pinned");
        let mut round = |number| {
            let (mut to, from) = values.split_at_mut(100_000);
            from.with_slice(|from| {
                to.with_slice_mut(|to| {
                    to[number] += 1 + from[0];
                    Ok(())
                })
            })
        };
        round(0)?;
        let before = times_pinned();
        (1..20).try_for_each(round)?;
        assert_eq!((times_pinned(), values.slice(19..21).to_vec()?), (before, vec![1, 0]));
        Ok(())
    });
}
