// PoCL takes 0.13 s of each build to read the declarations of all built-in functions. It is told to
// skip them, and these are the ones that generated programs call.
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#define BUILT_IN __attribute__((overloadable))
#define PURE __attribute__((overloadable, const))
#define TOGETHER __attribute__((overloadable, convergent))

#define OF_FLOAT(F) \
    typedef F Unary_##F(F), Binary_##F(F, F); \
    PURE Unary_##F acos, acosh, asin, asinh, atan, atanh, cbrt, ceil, cos, cosh, exp, exp2, expm1, fabs, floor; \
    PURE Unary_##F log, log10, log1p, log2, rint, round, sin, sinh, sqrt, tan, tanh, trunc; \
    PURE Binary_##F atan2, copysign, fmod, hypot, pow; \
    PURE F fma(F, F, F); \
    PURE int isnormal(F);
#define OF_INTEGER(I) PURE I clz(I), popcount(I), min(I, I), max(I, I);
#define ATOMICS(space, I) \
    BUILT_IN I atomic_inc(volatile space I *), atomic_add(volatile space I *, I), atomic_cmpxchg(volatile space I *, I, I);

OF_FLOAT(float)
#ifdef cl_khr_fp64
OF_FLOAT(double)
#endif
OF_INTEGER(uchar) OF_INTEGER(ushort) OF_INTEGER(uint) OF_INTEGER(ulong)
OF_INTEGER(char) OF_INTEGER(short) OF_INTEGER(int) OF_INTEGER(long)
ATOMICS(global, int) ATOMICS(global, uint) ATOMICS(local, int) ATOMICS(local, uint)

PURE size_t get_local_id(uint), get_group_id(uint), get_num_groups(uint);
BUILT_IN void prefetch(const global uchar *, size_t);
TOGETHER void barrier(cl_mem_fence_flags), sub_group_barrier(cl_mem_fence_flags);
BUILT_IN uint get_sub_group_id(void), get_sub_group_local_id(void), get_sub_group_size(void), get_max_sub_group_size(void);
TOGETHER uint sub_group_scan_exclusive_add(uint);

