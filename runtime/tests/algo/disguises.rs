//! What other vendors' drivers do, played by the one at hand.

use std::process::Command;

use hetero::{Buffer, BufferMut, DeviceVec, ErrorKind, Grid, algo, op};

use crate::drivers::{run, within};
use crate::support::DEVICE;

/// Runs `body` on the default driver, with the trait of `disguise.c` that has this name.
#[track_caller]
fn disguised(name: &str, body: impl FnOnce() -> hetero::Result<()>) {
    let folder = tempfile::tempdir().unwrap();
    let library = folder.path().join("libdisguise.so");
    let mut compiler = Command::new("cc");
    compiler.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/algo/disguise.c"));
    compiler.args(["-shared", "-fPIC", "-Wl,--no-as-needed", "-l:libOpenCL.so.1", "-o"]);
    compiler.arg(&library);
    run(compiler);
    within(Some(vec![("OPENCL_DYLIB_PATH", library.into()), ("DISGUISE", name.into())]), body);
}

#[hetero::kernels(
    source = "kernel void measure(global ulong *size) { *size = get_local_size(0); }"
)]
mod groups {}

/// NVIDIA's driver reports 256 for kernels that it runs in groups of 1,024.
#[test]
fn the_driver_decides_how_large_a_group_can_be() {
    disguised("modest groups", || {
        let (kernels, mut size) = (groups::load(&DEVICE)?, DeviceVec::from_elem(&DEVICE, 0, 1)?);
        // SAFETY: all work-items write the same value to the one element.
        let mut launch =
            |items| unsafe { kernels.measure(Grid::new(items).group(items), &mut size) };
        launch(1024)?;
        let error = launch(2048).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidInput);
        assert!(error.to_string().contains("at most 256 items"), "{error}");
        assert_eq!(size.get(0)?, 1024);
        Ok(())
    });
}

#[test]
fn captured_values_keep_within_the_devices_limit_for_arguments() {
    disguised("few arguments", || {
        let [a, b, c, d, e, f, g, h] = [1, 2, 3, 4, 5, 6, 7, 8].map(|it| [it; 8]);
        let table = [100_u32; 4096];
        let sum = op!(|i: usize| table[i] + a[i] + b[i] + c[i] + d[i] + e[i] + f[i] + g[i] + h[i]);
        assert_eq!(both!(out = [0; 8] => algo::tabulate(out, sum)).1, [136; 8]);
        Ok(())
    });
}

#[test]
fn overwriting_a_vector_reads_none_of_it() {
    disguised("no mapping to read", || {
        let mut values = DeviceVec::from_slice(&DEVICE, &[1, 2, 3])?;
        // SAFETY: both elements are written.
        unsafe {
            values.overwrite(2, |room| {
                room.write_copy_of_slice(&[8, 9]);
                Ok(())
            })?;
        }
        assert_eq!(values.to_vec()?, [8, 9, 3]);
        Ok(())
    });
}

#[test]
fn a_failed_unmap_is_an_error() {
    disguised("failing unmap", || {
        let mut values = DeviceVec::from_slice(&DEVICE, &[1])?;
        // SAFETY: the one element is written.
        let overwritten = unsafe { values.overwrite(1, |room| Ok(_ = room[0].write(2))) };
        for outcome in
            [overwritten, values.with_slice(|_| Ok(())), values.with_slice_mut(|_| Ok(()))]
        {
            assert!(outcome.unwrap_err().to_string().contains("clEnqueueUnmapMemObject"));
        }
        Ok(())
    });
}

/// OpenCL leaves it undefined what a kernel does to a buffer of which any part is mapped.
#[test]
fn a_kernel_can_use_one_half_while_the_host_has_the_other() {
    disguised("no launch while mapped", || {
        let mut values = DeviceVec::from_slice(&DEVICE, &[1, 2, 3, 4])?;
        let (mut front, mut back) = values.split_at_mut(2);
        front.slice_mut(1..).with_slice_mut(|second| {
            second[0] = 7;
            algo::fill(&mut back, 9)
        })?;
        back.with_slice(|last| algo::fill(&mut front.slice_mut(..1), last[1] - 1))?;
        assert_eq!(values.to_vec()?, [8, 7, 9, 9]);
        Ok(())
    });
}
