//! Choosing and adopting devices, and devices that lack something.

use std::path::Path;
use std::process::Command;

use hetero::{Device, DeviceKind, DeviceVec, ErrorKind, Grid, Result, opencl};

use crate::drivers::{self, within};
use crate::refused;

#[hetero::kernels(source = "
    kernel void number(global uchar *values, ulong first) {
        values[first + get_global_id(0)] = get_global_id(0) + 1;
    }
    #ifdef cl_khr_fp64
    kernel void optional(global double *values) { values[0] = 1; }
    #endif
")]
mod source {}

#[hetero::kernels(source = "kernel void halve(global double *values) { values[0] /= 2; }")]
mod doubles {}

fn numbered(kernels: &source::Kernels, device: &Device, grid: Grid) -> Result<Vec<u8>> {
    let mut values = DeviceVec::from_elem(device, 0, 5)?;
    unsafe { kernels.number(grid, &mut values.slice_mut(1..), 0)? };
    values.to_vec()
}

#[test]
fn listed_devices_open_by_index_and_name() -> Result<()> {
    let listed = Device::list()?;
    assert!(listed.contains(Device::new()?.info()));
    assert_eq!(Device::select("0")?.info(), &listed[0]);
    assert_eq!(Device::select(&listed[0].name.to_uppercase())?.info().name, listed[0].name);
    Ok(())
}

#[test]
fn the_environment_names_a_device() {
    within(Some(vec![("HETERO_DEVICE", " CPU ".into())]), || {
        assert_eq!(Device::new()?.info().kind, DeviceKind::Cpu);
        Ok(())
    });
}

#[test]
fn a_device_that_is_not_there_is_an_error() {
    within(Some(vec![("HETERO_DEVICE", "abacus".into())]), || {
        let name = Device::list()?.remove(0).name;
        refused(Device::new(), ErrorKind::Unavailable, &["HETERO_DEVICE", "`abacus`", &name]);
        Ok(())
    });
}

#[test]
fn a_machine_without_drivers_is_told_what_to_do() {
    let empty = tempfile::tempdir().unwrap();
    within(Some(vec![("OCL_ICD_VENDORS", empty.path().into())]), || {
        assert_eq!(Device::list()?, []);
        refused(Device::new(), ErrorKind::Unavailable, &["no OpenCL device", "doctor"]);
        Ok(())
    });
}

#[test]
fn an_adopted_queue_outlives_its_first_owner() -> Result<()> {
    let first = Device::new()?;
    let (context, buffer) = (opencl::context(&first), DeviceVec::from_elem(&first, 9_u8, 3)?);
    let adopted = unsafe { opencl::adopt(opencl::queue(&first))? };
    let mut values = unsafe { opencl::from_raw::<u8>(&adopted, opencl::into_raw(buffer), 3)? };
    drop(first);
    assert_eq!(opencl::context(&adopted), context);
    unsafe { source::load(&adopted)?.number(2, &mut values, 0)? };
    assert_eq!(values.to_vec()?, [1, 2, 9]);
    Ok(())
}

#[hetero::kernels(source = r#"kernel void greet() { printf("the kernel has run\n"); }"#)]
mod greeting {}

/// Without its cache, PoCL is still compiling when the launch returns.
#[test]
fn a_process_that_ends_waits_for_a_device_that_is_never_dropped() -> Result<()> {
    if std::env::var_os("ENDS_AT_ONCE").is_some() {
        let kernels = greeting::load(&Device::new()?)?;
        unsafe { kernels.greet(1)? };
        std::process::exit(0);
    }
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.arg("a_process_that_ends").envs([("ENDS_AT_ONCE", "1"), ("POCL_KERNEL_CACHE", "0")]);
    assert!(drivers::run(command).stdout.contains("the kernel has run"));
    Ok(())
}

#[test]
fn a_device_with_work_groups_of_one() {
    let variables = [("HETERO_DEVICE", "Portable"), ("POCL_MAX_WORK_GROUP_SIZE", "1")];
    within(Some(variables.map(|(name, value)| (name, value.into())).into()), || {
        let device = Device::new()?;
        let kernels = source::load(&device)?;
        assert_eq!(numbered(&kernels, &device, Grid::new(4))?, [0, 1, 2, 3, 4]);
        let grouped = numbered(&kernels, &device, Grid::new(4).group(2));
        refused(grouped, ErrorKind::InvalidInput, &["at most 1 items"]);
        Ok(())
    });
}

#[test]
fn a_device_without_double() {
    let folder = tempfile::tempdir().unwrap();
    let library = folder.path().join("libno_double.so");
    let mut compiler = Command::new("cc");
    compiler.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/kernels/no_double.c"));
    compiler
        .args(["-shared", "-fPIC", "-Wl,--no-as-needed", "-l:libOpenCL.so.1", "-o"])
        .arg(&library);
    drivers::run(compiler);

    within(Some(vec![("OPENCL_DYLIB_PATH", library.into())]), || {
        let device = Device::new()?;
        let (kernels, name) = (source::load(&device)?, &device.info().name);
        assert_eq!(numbered(&kernels, &device, Grid::new(4))?, [0, 1, 2, 3, 4]);
        refused(doubles::load(&device), ErrorKind::Unavailable, &["uses `double`", name]);
        let launched = unsafe { kernels.optional(1, &mut DeviceVec::from_elem(&device, 0.0, 1)?) };
        refused(launched, ErrorKind::Unavailable, &["no `double`", name]);
        Ok(())
    });
}

const PAST_I32: usize = (1 << 31) + 5;

#[test]
fn an_allocation_past_the_devices_limit_names_it() {
    // PoCL then has one gibibyte, and allocates a quarter of that at once.
    let variables = vec![("HETERO_DEVICE", "Portable".into()), ("POCL_MEMORY_LIMIT", "1".into())];
    within(Some(variables), || {
        let too_many = DeviceVec::from_elem(&Device::new()?, 7_u8, PAST_I32);
        refused(too_many, ErrorKind::Length, &["2147483653 bytes", "at most 268435456"]);
        Ok(())
    });
}

#[test]
fn more_than_two_gibibytes_work() {
    // Intel's runtime can be told its limit, which otherwise follows the machine's memory.
    let limit = ("CL_CONFIG_CPU_FORCE_MAX_MEM_ALLOC_SIZE", "3GB".into());
    within(drivers::intel("auto").map(|it| [it, vec![limit]].concat()), || {
        let device = Device::new()?;
        let mut values = DeviceVec::from_elem(&device, 7, PAST_I32)?;
        let kernels = source::load(&device)?;
        unsafe { kernels.number(1, &mut values, PAST_I32 as u64 - 4)? };
        unsafe { kernels.number(2, &mut values.slice_mut(PAST_I32 - 2..), 0)? };
        assert_eq!(values.slice(PAST_I32 - 5..).to_vec()?, [7, 1, 7, 1, 2]);
        assert_eq!(values.slice(..5).to_vec()?, [7; 5]);
        Ok(())
    });
}

#[test]
#[cfg(feature = "mpi")]
fn eight_ranks_load_at_once_with_an_empty_cache() {
    use hetero::__private::linked_library;
    use hetero_launch::Job;

    if std::env::var_os("HETERO_TEST_IS_RANK").is_some() {
        return hetero::mpi::run(|world| -> Result<()> {
            let device = Device::new()?;
            world.barrier()?;
            let values = numbered(&source::load(&device)?, &device, Grid::new(4))?;
            assert_eq!(world.all_gather(&values)?, [0, 1, 2, 3, 4].repeat(8));
            Ok(())
        });
    }
    let (cache, mut job) =
        (tempfile::tempdir().unwrap(), Job::new(std::env::current_exe().unwrap(), 8));
    job.arguments = vec![std::thread::current().name().unwrap().into()];
    job.env.insert("HETERO_TEST_IS_RANK".into(), "1".into());
    job.env.insert("HETERO_DEVICE".into(), "Portable".into());
    job.env.insert("POCL_CACHE_DIR".into(), cache.path().into());
    let printed = drivers::run(job.command(&linked_library().launcher().unwrap()).unwrap()).stdout;
    assert_eq!(printed.matches(" 1 passed").count(), 8, "{printed}");
    assert!(cache.path().read_dir().unwrap().next().is_some(), "the driver used another cache");
}
