//! Program-scope and `static` variables, and C11 atomics.

use hetero::{Device, DeviceVec, Grid, Result};

#[hetero::kernels("tests/pipes/variables.cl")]
mod source {}

#[test]
fn variables_last_across_launches_and_are_fresh_for_each_load() -> Result<()> {
    const FIRST: [i64; 11] = [0, 15, 18, 126, 1 << 40, 0, 30, 121, 49_950, -1, 1307];
    const SECOND: [i64; 11] = [1, 16, 19, 129, (1 << 40) + 1, 1, 31, 122, 50_949, 2, 1308];
    let device = Device::new()?;
    let (early, mut out) = (source::load(&device)?, DeviceVec::from_elem(&device, 0, 12)?);
    unsafe { early.step_all(1, &mut out)? };
    assert_eq!(out.to_vec()?[..11], FIRST);

    let late = source::load(&device)?;
    unsafe { late.step_all(1, &mut out)? };
    assert_eq!(out.to_vec()?[..11], FIRST);
    // A slice's offset takes another kernel, which must see the same variables.
    unsafe { early.step_all(1, &mut out.slice_mut(1..))? };
    assert_eq!(out.to_vec()?[1..], SECOND);
    Ok(())
}

#[test]
fn atomics_hold_under_contention() -> Result<()> {
    let device = Device::new()?;
    let (kernels, mut out) = (source::load(&device)?, DeviceVec::from_elem(&device, 0, 12)?);
    let (mut winners, mut rest) = out.split_at_mut(1);
    let (mut groups, mut report) = rest.split_at_mut(1);
    unsafe { kernels.contend(Grid::new(1024).group(32), &mut winners, &mut groups)? };
    unsafe { kernels.report(1, &mut report)? };
    let sum = 5 + 1023 * 512 - 1024;
    assert_eq!(out.to_vec()?, [1, 32, sum, -1023, 1023, 0xff, 0xf0, 2048, 5, 4, 0, 1536]);
    Ok(())
}

#[hetero::kernels(source = "
    kernel void is_native(global atomic_int *out) {
        atomic_store(out, !__builtin_types_compatible_p(atomic_int, int));
    }
")]
mod only_atomics {}

#[test]
fn a_device_with_c11_atomics_uses_its_own() -> Result<()> {
    let device = Device::new()?;
    let mut out = DeviceVec::from_elem(&device, 7, 1)?;
    unsafe { only_atomics::load(&device)?.is_native(1, &mut out)? };
    let has_them = !["Oclgrind", "rusticl"].contains(&device.info().platform.as_str());
    assert_eq!(out.get(0)?, i32::from(has_them), "on {device}");
    Ok(())
}
