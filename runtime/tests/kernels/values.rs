//! Macros and options that are set while the program runs, and what a kernel tells of itself.

use hetero::{BuildOptions, Device, DeviceVec, ErrorKind, Result, algo};

use crate::refused;

#[hetero::kernels(
    source = "
    #ifndef CUTOFF
    #define CUTOFF 1.0f
    #endif
    #define OWN 3
    #define JOIN(a, b) a##b
    #define VECTOR(width) JOIN(int, width)
    typedef struct { int cells[SIDE]; } Row;
    #if WIDE
    typedef long Count;
    #else
    typedef int Count;
    #endif
    kernel void rows(global Row *rows, Count count) { rows->cells[0] = count + OWN; }

    __attribute__((reqd_work_group_size(GROUP, 1, 1)))
    kernel void report(global long *whole, global float *real) {
        local int room[GROUP];
        room[get_local_id(0)] = TILE;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0)) return;
        whole[0] = 1-offset, whole[1] = sizeof(VECTOR(WIDTH)), whole[2] = room[GROUP - 1];
        *real = 1-CUTOFF;
    }
",
    define(TILE = 16, offset = 0),
    defaults(SIDE = 2, WIDTH = 2, GROUP = 1),
    options = "-DWIDE=0"
)]
mod tunable {}

fn report(device: &Device, options: impl Into<BuildOptions>) -> Result<(Vec<i64>, f32)> {
    let kernels = tunable::load_with(device, options)?;
    let (mut whole, mut real) =
        (DeviceVec::from_elem(device, 0, 4)?, DeviceVec::from_elem(device, 0.0, 1)?);
    let group = kernels.report_limits()?.required_group.unwrap()[0];
    unsafe { kernels.report(group, &mut whole.slice_mut(1..), &mut real)? };
    Ok((whole.slice(1..).to_vec()?, real.get(0)?))
}

#[test]
fn numbers_and_constants_arrive_as_they_are() -> Result<()> {
    const CUTOFF: f32 = -1e-3;
    let device = Device::new()?;
    assert_eq!(report(&device, BuildOptions::new())?, (vec![1, 8, 16], 0.0));
    let all = BuildOptions::from([("offset", -5), ("WIDTH", 4), ("TILE", 16), ("GROUP", 4)]);
    let all = all.define("CUTOFF", CUTOFF).option("-cl-mad-enable");
    assert_eq!(report(&device, all)?, (vec![6, 16, 16], 1.0 - CUTOFF));
    assert_eq!(report(&device, vec![("offset".to_owned(), u64::MAX)])?.0[0], 2);
    assert_eq!(report(&device, [("CUTOFF", f32::NEG_INFINITY)])?.1, f32::INFINITY);
    // These are names in hetero's own code, and in none of the source's.
    assert_eq!(report(&device, [("bytes", true), ("space", false)])?.0, [1, 8, 16]);
    Ok(())
}

#[test]
fn a_kernel_tells_its_limits() -> Result<()> {
    let device = Device::new()?;
    let limits = tunable::load_with(&device, [("GROUP", 8)])?.report_limits()?;
    assert_eq!(limits.required_group, Some([8, 1, 1]));
    assert!((8..=device.info().max_group_size).contains(&limits.max_group_size), "{limits:?}");
    assert!((32..device.info().local_memory).contains(&limits.local_memory), "{limits:?}");
    Ok(())
}

#[test]
fn a_value_that_does_not_fit_is_named() -> Result<()> {
    let device = Device::new()?;
    let load =
        |name, value| tunable::load_with(&device, [("GROUP", 2), ("offset", 1), (name, value)]);
    refused(load("SIDE", 3), ErrorKind::Mismatch, &["`SIDE` set to 3"]);
    refused(load("WIDE", 1), ErrorKind::Mismatch, &["`WIDE` set to 1"]);
    refused(load("WIDTH", 5), ErrorKind::Build, &["`WIDTH` set to 5", "int5"]);
    refused(load("OWN", 4), ErrorKind::Build, &["`OWN` set to 4", "outside of an #ifndef"]);
    refused(load("TILE", 8), ErrorKind::InvalidInput, &["`TILE` cannot be 8", "defaults("]);
    Ok(())
}

#[test]
fn names_and_options_add_no_code() -> Result<()> {
    let device = Device::new()?;
    for name in
        ["", "A B", "A=1 -DB", "A\n#error", "F(x)", "1A", "é", "A\0", "defined", "hetero_move"]
    {
        refused(tunable::load_with(&device, [(name, 1)]), ErrorKind::InvalidInput, &[]);
    }
    for option in ["", "-DTILE=8", "-w -DA", "-include", "-cl-std=CL2.0", "-cl-nv-opt-level=1 -DA"]
    {
        let outcome = tunable::load_with(&device, BuildOptions::new().option(option));
        refused(outcome, ErrorKind::InvalidInput, &[option, "-cl-mad-enable"]);
    }
    Ok(())
}

#[hetero::kernels(
    source = "
    #define STEP(total) ((total) += STRIDE)
    global int total = 10, table[LEN];
    kernel void count(global int *out) { table[LEN - 1] = *out = STEP(total) + BONUS; }
",
    defaults(BONUS, STRIDE = 1, LEN = 1)
)]
mod counter {}

#[test]
fn each_load_has_its_own_variables_and_no_value_is_lost_in_emulated_code() -> Result<()> {
    let device = Device::new()?;
    let count = |name, value| -> Result<i32> {
        let mut out = DeviceVec::from_elem(&device, 0, 1)?;
        unsafe { counter::load_with(&device, [("BONUS", 0), (name, value)])?.count(1, &mut out)? };
        out.get(0)
    };
    assert_eq!([count("BONUS", 3)?, count("BONUS", 3)?], [14; 2]);
    refused(counter::load(&device), ErrorKind::InvalidInput, &["must set `BONUS`"]);
    if device.info().native_pipes {
        assert_eq!([count("STRIDE", 5)?, count("LEN", 100)?], [15, 11]);
    } else {
        refused(count("STRIDE", 5), ErrorKind::Build, &["`STRIDE` is fixed"]);
        refused(count("LEN", 100), ErrorKind::Build, &["`LEN` set to 100"]);
    }
    Ok(())
}

#[hetero::kernels(source = "
    kernel void mark(global ulong *places, global const uchar *flags, global const long *steps) {
        size_t i = get_global_id(0);
        if (flags[i]) places[i] += steps[i];
    }
")]
mod marks {}

#[test]
fn sizes_and_flags_pass_as_their_integers_on_any_stream() -> Result<()> {
    let device = Device::new()?;
    let (sorted, mut places) =
        (DeviceVec::from_slice(&device, &[0, 0, 1])?, DeviceVec::from_elem(&device, 0, 3)?);
    algo::lower_bound(&sorted, 0..3, &mut places)?;
    let flags = DeviceVec::from_slice(&device, &[true, false, true])?;
    let steps = DeviceVec::from_slice(&device, &[7_isize, 7, -2])?;
    unsafe { marks::load(&device.stream()?)?.mark(3, &mut places, &flags, &steps)? };
    assert_eq!(places.to_vec()?, [7_usize, 2, 1]);
    Ok(())
}
