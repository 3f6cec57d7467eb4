// Oclgrind's compiler claims these extensions, but it cannot run their functions.
#undef cl_intel_subgroups
#undef cl_intel_subgroups_short
#undef cl_intel_device_side_avc_motion_estimation
#undef cl_amd_media_ops
#undef cl_amd_media_ops2
