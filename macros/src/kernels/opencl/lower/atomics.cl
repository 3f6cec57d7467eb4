// C11 atomics, built on those of OpenCL 1.2. An atomic type is its plain type, and every operation
// is fenced on both sides, whatever order and scope it asks for.
#define atomic_int int
#define atomic_uint uint
#define atomic_long long
#define atomic_ulong ulong
#define atomic_float float
#define atomic_double double
#define atomic_size_t size_t
#define atomic_ptrdiff_t ptrdiff_t
#define atomic_intptr_t intptr_t
#define atomic_uintptr_t uintptr_t
#define atomic_flag int
#undef ATOMIC_VAR_INIT
#undef ATOMIC_FLAG_INIT
#define ATOMIC_VAR_INIT(value) (value)
#define ATOMIC_FLAG_INIT 0

#define hetero_fence() mem_fence(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE)

#define HETERO_FETCH(space, type, name, builtin) \
    static inline __attribute__((overloadable)) type hetero_##name(volatile space type *object, type value) { \
        hetero_fence(); \
        type old = builtin(object, value); \
        hetero_fence(); \
        return old; \
    }

#define HETERO_INTEGER(space, type, prefix) \
    HETERO_FETCH(space, type, add, prefix##_add) \
    HETERO_FETCH(space, type, sub, prefix##_sub) \
    HETERO_FETCH(space, type, or, prefix##_or) \
    HETERO_FETCH(space, type, xor, prefix##_xor) \
    HETERO_FETCH(space, type, and, prefix##_and) \
    HETERO_FETCH(space, type, min, prefix##_min) \
    HETERO_FETCH(space, type, max, prefix##_max) \
    HETERO_FETCH(space, type, xchg, prefix##_xchg) \
    static inline __attribute__((overloadable)) type hetero_load(volatile const space type *object) { \
        return hetero_or((volatile space type *)object, (type)0); \
    } \
    static inline __attribute__((overloadable)) type hetero_swap_if(volatile space type *object, type old, type value) { \
        hetero_fence(); \
        type found = prefix##_cmpxchg(object, old, value); \
        hetero_fence(); \
        return found; \
    }

#define HETERO_FLOAT(space, type, bits) \
    static inline __attribute__((overloadable)) type hetero_xchg(volatile space type *object, type value) { \
        return as_##type(hetero_xchg((volatile space bits *)object, as_##bits(value))); \
    } \
    static inline __attribute__((overloadable)) type hetero_load(volatile const space type *object) { \
        return as_##type(hetero_load((volatile space bits *)object)); \
    } \
    static inline __attribute__((overloadable)) type hetero_swap_if(volatile space type *object, type old, type value) { \
        return as_##type(hetero_swap_if((volatile space bits *)object, as_##bits(old), as_##bits(value))); \
    }

HETERO_INTEGER(global, int, atomic)
HETERO_INTEGER(global, uint, atomic)
HETERO_INTEGER(local, int, atomic)
HETERO_INTEGER(local, uint, atomic)
HETERO_FLOAT(global, float, uint)
HETERO_FLOAT(local, float, uint)

#if defined(cl_khr_int64_base_atomics) && defined(cl_khr_int64_extended_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
HETERO_INTEGER(global, long, atom)
HETERO_INTEGER(global, ulong, atom)
HETERO_INTEGER(local, long, atom)
HETERO_INTEGER(local, ulong, atom)
#ifdef cl_khr_fp64
HETERO_FLOAT(global, double, ulong)
HETERO_FLOAT(local, double, ulong)
static inline __attribute__((overloadable)) bool hetero_same(double a, double b) { return as_ulong(a) == as_ulong(b); }
#endif
#endif

// Floats are compared by their bits.
static inline __attribute__((overloadable)) bool hetero_same(int a, int b) { return a == b; }
static inline __attribute__((overloadable)) bool hetero_same(uint a, uint b) { return a == b; }
static inline __attribute__((overloadable)) bool hetero_same(long a, long b) { return a == b; }
static inline __attribute__((overloadable)) bool hetero_same(ulong a, ulong b) { return a == b; }
static inline __attribute__((overloadable)) bool hetero_same(float a, float b) { return as_uint(a) == as_uint(b); }

#define hetero_compare_exchange(object, expected, value) ({ \
    __typeof__(&*(expected)) hetero_expected = (expected); \
    __typeof__(+*(expected)) hetero_old = *hetero_expected; \
    __typeof__(+*(expected)) hetero_found = hetero_swap_if(object, hetero_old, value); \
    bool hetero_swapped = hetero_same(hetero_found, hetero_old); \
    if (!hetero_swapped) *hetero_expected = hetero_found; \
    hetero_swapped; })

// Some drivers define their built-ins as macros.
#undef atomic_init
#define atomic_init(object, value) ((void)(*(object) = (value)))
#undef atomic_work_item_fence
#define atomic_work_item_fence(...) hetero_fence()
#undef atomic_load
#undef atomic_load_explicit
#define atomic_load(object) hetero_load(object)
#define atomic_load_explicit(object, ...) hetero_load(object)
#undef atomic_store
#undef atomic_store_explicit
#define atomic_store(object, value) ((void)hetero_xchg(object, value))
#define atomic_store_explicit(object, value, ...) ((void)hetero_xchg(object, value))
#undef atomic_exchange
#undef atomic_exchange_explicit
#define atomic_exchange(object, value) hetero_xchg(object, value)
#define atomic_exchange_explicit(object, value, ...) hetero_xchg(object, value)
#undef atomic_compare_exchange_strong
#undef atomic_compare_exchange_strong_explicit
#define atomic_compare_exchange_strong(object, expected, value) hetero_compare_exchange(object, expected, value)
#define atomic_compare_exchange_strong_explicit(object, expected, value, ...) hetero_compare_exchange(object, expected, value)
#undef atomic_compare_exchange_weak
#undef atomic_compare_exchange_weak_explicit
#define atomic_compare_exchange_weak(object, expected, value) hetero_compare_exchange(object, expected, value)
#define atomic_compare_exchange_weak_explicit(object, expected, value, ...) hetero_compare_exchange(object, expected, value)
#undef atomic_flag_test_and_set
#undef atomic_flag_test_and_set_explicit
#define atomic_flag_test_and_set(object) (hetero_xchg(object, 1) != 0)
#define atomic_flag_test_and_set_explicit(object, ...) (hetero_xchg(object, 1) != 0)
#undef atomic_flag_clear
#undef atomic_flag_clear_explicit
#define atomic_flag_clear(object) ((void)hetero_xchg(object, 0))
#define atomic_flag_clear_explicit(object, ...) ((void)hetero_xchg(object, 0))
#undef atomic_fetch_add
#undef atomic_fetch_add_explicit
#define atomic_fetch_add(object, value) hetero_add(object, value)
#define atomic_fetch_add_explicit(object, value, ...) hetero_add(object, value)
#undef atomic_fetch_sub
#undef atomic_fetch_sub_explicit
#define atomic_fetch_sub(object, value) hetero_sub(object, value)
#define atomic_fetch_sub_explicit(object, value, ...) hetero_sub(object, value)
#undef atomic_fetch_or
#undef atomic_fetch_or_explicit
#define atomic_fetch_or(object, value) hetero_or(object, value)
#define atomic_fetch_or_explicit(object, value, ...) hetero_or(object, value)
#undef atomic_fetch_xor
#undef atomic_fetch_xor_explicit
#define atomic_fetch_xor(object, value) hetero_xor(object, value)
#define atomic_fetch_xor_explicit(object, value, ...) hetero_xor(object, value)
#undef atomic_fetch_and
#undef atomic_fetch_and_explicit
#define atomic_fetch_and(object, value) hetero_and(object, value)
#define atomic_fetch_and_explicit(object, value, ...) hetero_and(object, value)
#undef atomic_fetch_min
#undef atomic_fetch_min_explicit
#define atomic_fetch_min(object, value) hetero_min(object, value)
#define atomic_fetch_min_explicit(object, value, ...) hetero_min(object, value)
#undef atomic_fetch_max
#undef atomic_fetch_max_explicit
#define atomic_fetch_max(object, value) hetero_max(object, value)
#define atomic_fetch_max_explicit(object, value, ...) hetero_max(object, value)

// New names for what OpenCL 1.2 has.
#if __OPENCL_C_VERSION__ < 200
#undef work_group_barrier
#define work_group_barrier(flags, ...) barrier(flags)
#define get_enqueued_local_size get_local_size
#define get_local_linear_id() ((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0))
#define hetero_id_from_0(axis) (get_global_id(axis) - get_global_offset(axis))
#define get_global_linear_id() \
    ((hetero_id_from_0(2) * get_global_size(1) + hetero_id_from_0(1)) * get_global_size(0) + hetero_id_from_0(0))
#endif
