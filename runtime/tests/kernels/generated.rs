//! A source cannot change or replace the code that is generated for it.

use hetero::{Device, DeviceVec, ErrorKind, Result};

use crate::refused;

// No driver has the pair of versions that clang is given.
#[hetero::kernels(source = "
    #define JOIN(a, b) a##b
    global int total;
    #if __OPENCL_VERSION__ != 300 || __OPENCL_C_VERSION__ != 200
    kernel void JOIN(het, ero_initialize)(global int *variables) { *variables = 99; }
    kernel void JOIN(het, ero_offset_report)(global int *out) { *out = 99; }
    #endif
    // A comment may say hetero_initialize, and so may a string.
    constant char heterogeneous[] = \"hetero_initialize\";
    kernel void report(global int *out) { *out = ++total; }
")]
mod namesakes {}

#[test]
fn kernels_that_only_the_device_sees_are_never_launched() -> Result<()> {
    let device = Device::new()?;
    let (kernels, mut out) = (namesakes::load(&device)?, DeviceVec::from_elem(&device, 0, 2)?);
    unsafe { kernels.report(1, &mut out)? };
    unsafe { kernels.report(1, &mut out.slice_mut(1..))? };
    assert_eq!(out.to_vec()?, [1, 2]);
    Ok(())
}

#[hetero::kernels(
    source = "
    #define RUN(a) __attribute__((a##structor))
    #if __OPENCL_VERSION__ != 300 || __OPENCL_C_VERSION__ != 200
    RUN(con) void early(void) {}
    #endif
",
    options = "-cl-std=CL2.0"
)]
mod unlaunched {}

#[test]
fn a_constructor_that_only_the_device_sees_is_refused() -> Result<()> {
    refused(unlaunched::load(&Device::new()?), ErrorKind::Build, &["poisoned"]);
    Ok(())
}

#[hetero::kernels(
    options = "-Dbytes=4",
    source = "
    global int total = 1000;
    kernel void add(global int *out) { *out = total += bytes; }
    kernel void other(global int *out) { *out = -1; }
    #define add other
    #define char int
    #define ulong uchar
    #define i 0
    #define for while
"
)]
mod macros {}

#[test]
fn macros_end_with_the_source() -> Result<()> {
    let device = Device::new()?;
    let (kernels, mut out) = (macros::load(&device)?, DeviceVec::from_elem(&device, 0, 8)?);
    unsafe { kernels.add(1, &mut out)? };
    unsafe { kernels.add(1, &mut out.slice_mut(1..))? };
    assert_eq!(out.to_vec()?, [1004, 1008, 0, 0, 0, 0, 0, 0]);
    Ok(())
}

#[hetero::kernels(
    options = "-cl-std=CL2.0",
    source = "
    #if __OPENCL_VERSION__ != 300 || __OPENCL_C_VERSION__ != 200
    #define long int
    #endif
    kernel void put(global long *out) { *out = -1; }
"
)]
mod narrowed {}

#[test]
fn a_macro_cannot_hide_another_type_from_the_check() -> Result<()> {
    refused(narrowed::load(&Device::new()?), ErrorKind::Mismatch, &["other parameters"]);
    Ok(())
}
