//! The macro's arguments, includes and names.

use hetero::{Device, DeviceVec, ErrorKind, Result};

use crate::refused;

#[hetero::kernels(
    "tests/kernels/files/first.cl",
    "tests/kernels/files/second.cl",
    include = ["tests/kernels/files/common"],
    define(TILE = 16, REAL = "float", FLAG, TEXT = "\"a $b 'c'\""),
    options = "-cl-mad-enable -D FROM_OPTIONS=10000",
)]
mod files {}

#[test]
fn files_includes_and_defines_form_one_program() -> Result<()> {
    let device = Device::new()?;
    let (kernels, mut values) = (files::load(&device)?, DeviceVec::from_elem(&device, 2.0, 2)?);
    let mut wide = DeviceVec::from_elem(&device, 0_i32, 1)?;
    let mut narrow = DeviceVec::from_elem(&device, 0_u8, 1)?;
    unsafe {
        kernels.scale(1, &mut values)?;
        kernels.size_of_int(1, &mut wide)?;
        kernels.size_of_uchar(1, &mut narrow)?;
    }
    assert_eq!((values.to_vec()?, wide.get(0)?, narrow.get(0)?), (vec![11_142.0, 3.0], 4, 1));
    assert_eq!(files::TILE, 16);
    Ok(())
}

#[hetero::kernels("tests/kernels/files/branches/main.cl", options = "-cl-std=CL2.0")]
mod branches {}

#[test]
fn a_device_may_include_what_clang_did_not() -> Result<()> {
    let device = Device::new()?;
    let mut value = DeviceVec::from_elem(&device, 0, 1)?;
    unsafe { branches::load(&device)?.choose(1, &mut value)? };
    assert_eq!(value.get(0)?, 112);
    Ok(())
}

#[hetero::kernels("tests/kernels/files/branches/named.cl", options = "-cl-std=CL2.0")]
mod named {}

#[test]
fn a_device_that_names_another_file_by_a_macro_is_an_error() -> Result<()> {
    let words = ["named.cl:4:", "`HEADER` must be the same"];
    refused(named::load(&Device::new()?), ErrorKind::Build, &words);
    Ok(())
}

#[hetero::kernels("tests/kernels/files/directives.cl", define(WIDTH = 8_usize))]
mod directives {}

#[test]
fn directives_are_read_as_c_reads_them_and_lines_keep_their_numbers() -> Result<()> {
    let device = Device::new()?;
    let mut value = DeviceVec::from_elem(&device, 0, 1)?;
    unsafe { directives::load(&device)?.lexed(1, &mut value)? };
    assert_eq!((value.get(0)?, directives::WIDTH), (1413, 8));
    Ok(())
}

/// It has neither a prelude nor the usual names.
#[no_implicit_prelude]
#[allow(dead_code, non_camel_case_types)]
mod hostile {
    struct i32;
    struct Result;

    #[::hetero::kernels(
        source = "
        typedef struct { int Self; } Kernels;
        kernel void step(global int *out) { *out += 1; }
        kernel void load(global int *out, Kernels Kernels_) { *out += Kernels_.Self; }
        kernel void match(global int *type, int self, int grid, int fn, int None, int _) {
            *type += self + grid + fn + None + _;
        }
        __kernel void nothing(void) {}
        kernel void declared_first(global int *);
        kernel void declared_first(global int *out) { *out *= 2; }
        kernel void unbindable(image2d_array_t layers) {}",
        skip(unbindable)
    )]
    pub mod names {}
}

#[test]
fn names_of_built_ins_and_rust_keywords_work() -> Result<()> {
    use hostile::names;
    let device = Device::new()?;
    let (kernels, mut all) = (names::load(&device)?, DeviceVec::from_elem(&device, 0, 2)?);
    for start in [0, 1] {
        let mut out = all.slice_mut(start..);
        unsafe {
            kernels.step(1, &mut out)?;
            kernels.load(1, &mut out, names::Kernels_ { Self_: 10 })?;
            kernels.r#match(1, &mut out, 100, 100, 100, 100, 100)?;
            kernels.nothing(1)?;
            kernels.declared_first(1, &mut out)?;
        }
    }
    assert_eq!(all.to_vec()?, [1022; 2]);
    Ok(())
}

#[hetero::kernels(
    source = "kernel void version(global atomic_int *out) { atomic_fetch_add(out, 3); }",
    options = "-cl-std=CL3.0"
)]
mod third {}

#[test]
fn opencl_c_3_runs_on_older_devices() -> Result<()> {
    let device = Device::new()?;
    let mut value = DeviceVec::from_elem(&device, 0, 1)?;
    unsafe { third::load(&device)?.version(2, &mut value)? };
    assert_eq!(value.get(0)?, 6);
    Ok(())
}
