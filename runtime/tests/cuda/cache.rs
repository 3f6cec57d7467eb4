//! The compiled programs on disk.

use std::fs;
use std::path::Path;

use hetero::{Device, DeviceVec, algo, op};
use tempfile::TempDir;

use crate::support::{has_emulator, is_alone, rerun};

#[hetero::kernels(language = "cuda", source = "__global__ void add(int *to) { *to += 2; }")]
mod plain {}

#[hetero::kernels(
    language = "cuda",
    options = "--use_fast_math",
    source = "__global__ void add(int *to) { *to += 2; }"
)]
mod with_option {}

/// Compiles three programs, of which two differ only in an option.
fn work() -> hetero::Result<()> {
    let device = Device::new()?;
    let mut values = DeviceVec::from_slice(&device, &[1])?;
    algo::for_each(&mut values, op!(|it: i32| it * 10))?;
    // SAFETY: one thread changes the one element.
    unsafe {
        plain::load(&device)?.add(1, &mut values)?;
        with_option::load(&device)?.add(1, &mut values)?;
    }
    assert_eq!(values.to_vec()?, [14]);
    Ok(())
}

/// How many programs a process compiles for `work`.
fn compilations(cache: &Path, architecture: &str) -> usize {
    let log = tempfile::NamedTempFile::new().unwrap();
    let architecture = ("CUDA_EMULATOR_ARCHITECTURE", Path::new(architecture));
    rerun(&[("HETERO_CACHE", cache), ("CUDA_EMULATOR_COMPILE_LOG", log.path()), architecture]);
    fs::read_to_string(log).unwrap().lines().count()
}

fn with_cache(body: impl FnOnce(&Path)) {
    if is_alone() {
        work().unwrap();
    } else if has_emulator() {
        body(&TempDir::new().unwrap().path().join("new folder"));
    }
}

#[test]
fn a_program_is_compiled_once_for_each_architecture_or_if_it_is_damaged() {
    with_cache(|cache| {
        assert_eq!([compilations(cache, "90"), compilations(cache, "90")], [3, 0]);
        let files = Vec::from_iter(fs::read_dir(cache).unwrap().map(|it| it.unwrap().path()));
        let mut bytes = fs::read(&files[0]).unwrap();
        fs::write(&files[1], &bytes).unwrap();
        fs::write(&files[2], &bytes[..5]).unwrap();
        *bytes.last_mut().unwrap() ^= 1;
        fs::write(&files[0], bytes).unwrap();
        assert_eq!([compilations(cache, "90"), compilations(cache, "90")], [3, 0]);
        assert_eq!(compilations(cache, "80"), 3);
    });
}

#[test]
fn ranks_that_start_together_leave_one_file_for_each_program() {
    with_cache(|cache| {
        std::thread::scope(|scope| {
            let name = std::thread::current().name().unwrap().to_owned();
            for _ in 0..6 {
                let thread = std::thread::Builder::new().name(name.clone());
                thread.spawn_scoped(scope, || compilations(cache, "90")).unwrap();
            }
        });
        assert_eq!((fs::read_dir(cache).unwrap().count(), compilations(cache, "90")), (3, 0));
    });
}

#[test]
fn a_folder_that_cannot_be_made_only_costs_time() {
    with_cache(|cache| {
        fs::write(cache, "a file").unwrap();
        assert_eq!(compilations(cache, "90"), 3);
    });
}
