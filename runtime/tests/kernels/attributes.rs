//! A kernel's attributes hold for a slice at an offset, which goes through another kernel.

use hetero::{Device, DeviceVec, Grid, Result};

use crate::drivers::{self, within};

#[hetero::kernels(source = "
    #define SHAPED __attribute__((reqd_work_group_size(4, 2, 1), work_group_size_hint(4, 2, 1)))
    kernel SHAPED __attribute__((vec_type_hint(unsigned int))) void shape(global uint *out) {
        if (get_global_id(0) + get_global_id(1) == 0) *out = 10 * get_local_size(0) + get_local_size(1);
    }
")]
mod groups {}

#[test]
fn a_required_group_holds_for_slices() -> Result<()> {
    let device = Device::new()?;
    let (kernels, mut out) = (groups::load(&device)?, DeviceVec::from_elem(&device, 0, 2)?);
    unsafe { kernels.shape([16, 4], &mut out)? };
    unsafe { kernels.shape([16, 4], &mut out.slice_mut(1..))? };
    assert_eq!(out.to_vec()?, [42, 42]);
    Ok(())
}

/// clang sees no attribute here, and the device does.
macro_rules! sub_groups {
    ($module:ident, $more:literal) => {
        #[hetero::kernels(options = "-cl-std=CL2.0", source = $more, source = "
            #ifdef cl_intel_required_subgroup_size
            #define LANES(n) __attribute__((intel_reqd_sub_group_size(n)))
            #else
            #define LANES(n)
            #endif
            kernel LANES(4) void narrow(global uint *out) { atomic_max(out, sub_group_reduce_add(1)); }
            kernel LANES(32) void wide(global uint *out) { atomic_max(out, sub_group_reduce_add(1)); }
        ")]
        mod $module {}
    };
}

sub_groups!(alone, "");
sub_groups!(with_variable, "global int unused = 1;");

#[test]
fn a_required_sub_group_holds_for_slices() {
    macro_rules! sizes {
        ($module:ident, $device:ident) => {{
            let (kernels, grid) = ($module::load(&$device)?, Grid::new(64).group(64));
            let mut out = DeviceVec::from_elem(&$device, 0, 3)?;
            unsafe { kernels.narrow(grid, &mut out)? };
            unsafe { kernels.narrow(grid, &mut out.slice_mut(1..))? };
            unsafe { kernels.wide(grid, &mut out.slice_mut(2..))? };
            out.to_vec()?
        }};
    }
    for pipes in ["auto", "emulated"] {
        within(drivers::intel(pipes), || {
            let device = Device::new()?;
            assert_eq!(sizes!(alone, device), [4, 4, 32]);
            assert_eq!(sizes!(with_variable, device), [4, 4, 32]);
            Ok(())
        });
    }
}
