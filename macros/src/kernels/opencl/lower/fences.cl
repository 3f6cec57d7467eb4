// The fences around emulated atomics.

// `mem_fence` orders memory only within a work-group, and is all that OpenCL 1.2 has.
static inline void hetero_fence_device(void) {
#if defined(__NV_CL_C_VERSION) || defined(__NVPTX__)
    __asm__ volatile("membar.gl;" ::: "memory");
#elif __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_atomic_order_seq_cst) && __OPENCL_C_VERSION__ > 200
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
#elif __OPENCL_C_VERSION__ > 200
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE, memory_order_acq_rel, memory_scope_device);
#else
    mem_fence(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
#endif
}

// A driver declares only the orders that it has. These are clang's numbers for them.
#define memory_order_relaxed 0
#define memory_order_acquire 2
#define memory_order_release 3
#define memory_order_acq_rel 4
#define memory_order_seq_cst 5

// One for each address space that an atomic can be in.
static inline void hetero_fence_global(int order) {
    if (order != memory_order_relaxed) hetero_fence_device();
}
static inline void hetero_fence_local(int order) {
    if (order != memory_order_relaxed) mem_fence(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
}

// Some drivers define their built-ins as macros.
#undef atomic_work_item_fence
#define atomic_work_item_fence(flags, order, scope) hetero_fence_global(order)

#if __OPENCL_C_VERSION__ < 200
#define hetero_third(first, second, third, ...) third
#define hetero_scoped_barrier(flags, scope) (hetero_fence_device(), barrier(flags), hetero_fence_device())
#undef work_group_barrier
#define work_group_barrier(...) hetero_third(__VA_ARGS__, hetero_scoped_barrier, barrier, _)(__VA_ARGS__)
#endif
