// Not every driver obeys `-w`.
#pragma clang diagnostic ignored "-Weverything"

// PoCL's `prefetch` does nothing.
#if defined(__x86_64__) || defined(__aarch64__)
#undef prefetch
#define prefetch(pointer, count) __builtin_prefetch((void *)(size_t)(pointer), 1, 2)
#endif

// Oclgrind's compiler has the macros of extensions that its device lacks.
#if defined(LISTS_SUB_GROUPS) && (defined(cl_intel_subgroups) || defined(cl_khr_subgroups) && __OPENCL_C_VERSION__ >= 200)
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#define HAS_SUB_GROUPS
#endif
