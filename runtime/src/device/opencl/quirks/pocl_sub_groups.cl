// PoCL honours a required size of sub-groups, but does not report it. It ignores hints, and does
// report those, so one carries the size to the kernel's wrapper.
#define work_group_size_hint(...)
#define intel_reqd_sub_group_size(lanes) __intel_reqd_sub_group_size__(lanes), __work_group_size_hint__(lanes, 1, 1)
#define hetero_hinted_sub_group(lanes, ...) __intel_reqd_sub_group_size__(lanes)
