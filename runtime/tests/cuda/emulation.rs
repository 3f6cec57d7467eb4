//! The emulator itself.

use hetero::ErrorKind::{Build, Fault};
use hetero::{Device, Grid};

use crate::drivers::run;
use crate::support::{FOLDER, assert_fails, emulated, has_emulator, with_cuda};

#[test]
fn it_does_what_nvidias_manuals_say() {
    if has_emulator() {
        let folder = tempfile::tempdir().unwrap();
        let program = folder.path().join("conformance");
        let mut build = with_cuda("g++");
        build.arg(format!("{FOLDER}/conformance.cpp")).arg("-o").arg(&program);
        build.args(["-Wall", "-Wextra", "-Werror", "-l:libcuda.so.1", "-l:libnvrtc.so.12"]);
        run(build);
        let mut check = with_cuda(program);
        check.arg("emulated");
        run(check);
    }
}

#[hetero::kernels(
    language = "cuda",
    source = r"
    __global__ void stuck() { threadIdx.x % 2 ? __syncthreads() : __syncwarp(); }
    __global__ void on_stack(int *values) {
        int own[40];
        for (int i = 0; i < 40; i++) own[i] = values[i];
        own[values[1]]++;
        *values = own[*values];
    }
"
)]
mod flawed {}

#[test]
fn threads_that_wait_for_each_other_are_a_fault() {
    emulated(&[], || {
        let device = Device::new()?;
        // SAFETY: the kernel touches no memory.
        unsafe { flawed::load(&device)?.stuck(Grid::new(32).group(32))? };
        assert_fails(device.finish(), Fault, &["wait for each other"]);
        Ok(())
    });
}

#[test]
fn local_memory_can_be_forbidden() {
    emulated(&[("CUDA_EMULATOR_NO_LOCAL_MEMORY", "1"), ("HETERO_CACHE", "/dev/null")], || {
        assert_fails(
            flawed::load(&Device::new()?),
            Build,
            &["local memory", "160 bytes stack frame"],
        );
        Ok(())
    });
}
