//! Code for one vendor's devices, beside code for the others.

use hetero::{Device, DeviceVec, Grid, Result};

#[hetero::kernels(source = r#"
    kernel void branches(global uint *out) {
        uint own = 0x1234 + get_global_id(0);
    #ifdef cl_intel_subgroups
        if (intel_sub_group_shuffle(own, 0) == 0x1234) out[0] = 1;
    #endif
    #ifdef cl_amd_media_ops2
        out[1] = amd_bitalign(0U, 2U, 1U) * amd_bfe(own, 12U, 1U);
    #endif
    #if defined(__NV_CL_C_VERSION)
        asm("mov.u32 %0, 1;" : "=r"(own));
        out[2] = own;
    #endif
    }
"#)]
mod guarded {}

#[hetero::kernels(
    source = r#"
    kernel void lane(global uint *out) {
        uint lane = 7;
    #if NVIDIA
        asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
    #endif
        *out = lane;
    }
"#,
    defaults(NVIDIA)
)]
mod ptx {}

#[test]
fn each_device_takes_its_own_branch() -> Result<()> {
    let device = Device::new()?;
    let has = |name| device.info().extensions.iter().any(|it| it == name);
    let is_nvidia = device.info().platform == "NVIDIA CUDA";
    let mut out = DeviceVec::from_elem(&device, 0, 4)?;
    unsafe {
        guarded::load(&device)?.branches(Grid::new(1).group(1), &mut out)?;
        ptx::load_with(&device, [("NVIDIA", is_nvidia)])?.lane(1, &mut out.slice_mut(3..))?;
    }
    let taken = [has("cl_intel_subgroups"), has("cl_amd_media_ops2"), is_nvidia].map(u32::from);
    assert_eq!(out.to_vec()?, [&taken[..], &[if is_nvidia { 0 } else { 7 }]].concat());
    Ok(())
}
