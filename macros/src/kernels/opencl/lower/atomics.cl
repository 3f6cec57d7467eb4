// C11 atomics, built on those of OpenCL 1.2. An atomic type is its plain type, and an operation
// that is not relaxed is fenced on both sides, whatever scope it asks for.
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

#define hetero_define_fetch(space, type, name, builtin) \
    static inline __attribute__((overloadable)) type hetero_##name(volatile space type *object, type value, int order) { \
        hetero_fence_##space(order); \
        type old = builtin(object, value); \
        hetero_fence_##space(order); \
        return old; \
    }

#define hetero_define_integer(space, type, prefix) \
    hetero_define_fetch(space, type, add, prefix##_add) \
    hetero_define_fetch(space, type, sub, prefix##_sub) \
    hetero_define_fetch(space, type, or, prefix##_or) \
    hetero_define_fetch(space, type, xor, prefix##_xor) \
    hetero_define_fetch(space, type, and, prefix##_and) \
    hetero_define_fetch(space, type, min, prefix##_min) \
    hetero_define_fetch(space, type, max, prefix##_max) \
    hetero_define_fetch(space, type, xchg, prefix##_xchg) \
    static inline __attribute__((overloadable)) type hetero_load(volatile const space type *object, int order) { \
        return hetero_or((volatile space type *)object, (type)0, order); \
    } \
    static inline __attribute__((overloadable)) type hetero_swap_if(volatile space type *object, type old, type value, int order) { \
        hetero_fence_##space(order); \
        type found = prefix##_cmpxchg(object, old, value); \
        hetero_fence_##space(order); \
        return found; \
    }

#define hetero_define_float(space, type, bits) \
    static inline __attribute__((overloadable)) type hetero_xchg(volatile space type *object, type value, int order) { \
        return as_##type(hetero_xchg((volatile space bits *)object, as_##bits(value), order)); \
    } \
    static inline __attribute__((overloadable)) type hetero_load(volatile const space type *object, int order) { \
        return as_##type(hetero_load((volatile space bits *)object, order)); \
    } \
    static inline __attribute__((overloadable)) type hetero_swap_if(volatile space type *object, type old, type value, int order) { \
        return as_##type(hetero_swap_if((volatile space bits *)object, as_##bits(old), as_##bits(value), order)); \
    }

hetero_define_integer(global, int, atomic)
hetero_define_integer(global, uint, atomic)
hetero_define_integer(local, int, atomic)
hetero_define_integer(local, uint, atomic)
hetero_define_float(global, float, uint)
hetero_define_float(local, float, uint)

#if defined(cl_khr_int64_base_atomics) && defined(cl_khr_int64_extended_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
hetero_define_integer(global, long, atom)
hetero_define_integer(global, ulong, atom)
hetero_define_integer(local, long, atom)
hetero_define_integer(local, ulong, atom)
#ifdef cl_khr_fp64
hetero_define_float(global, double, ulong)
hetero_define_float(local, double, ulong)
static inline __attribute__((overloadable)) bool hetero_same(double a, double b) { return as_ulong(a) == as_ulong(b); }
#endif
#endif

// Floats are compared by their bits.
static inline __attribute__((overloadable)) bool hetero_same(int a, int b) { return a == b; }
static inline __attribute__((overloadable)) bool hetero_same(uint a, uint b) { return a == b; }
static inline __attribute__((overloadable)) bool hetero_same(long a, long b) { return a == b; }
static inline __attribute__((overloadable)) bool hetero_same(ulong a, ulong b) { return a == b; }
static inline __attribute__((overloadable)) bool hetero_same(float a, float b) { return as_uint(a) == as_uint(b); }

#define hetero_compare_exchange(object, expected, value, order) ({ \
    __typeof__(&*(expected)) hetero_expected = (expected); \
    __typeof__(+*(expected)) hetero_old = *hetero_expected; \
    __typeof__(+*(expected)) hetero_found = hetero_swap_if(object, hetero_old, value, order); \
    bool hetero_swapped = hetero_same(hetero_found, hetero_old); \
    if (!hetero_swapped) *hetero_expected = hetero_found; \
    hetero_swapped; })

// The order, which a scope may follow.
#define hetero_first(first, ...) first

// Some drivers define their built-ins as macros.
#undef atomic_init
#define atomic_init(object, value) ((void)(*(object) = (value)))
#undef atomic_load
#undef atomic_load_explicit
#define atomic_load(object) hetero_load(object, memory_order_seq_cst)
#define atomic_load_explicit(object, ...) hetero_load(object, hetero_first(__VA_ARGS__, _))
#undef atomic_store
#undef atomic_store_explicit
#define atomic_store(object, value) ((void)hetero_xchg(object, value, memory_order_seq_cst))
#define atomic_store_explicit(object, value, ...) ((void)hetero_xchg(object, value, hetero_first(__VA_ARGS__, _)))
#undef atomic_exchange
#undef atomic_exchange_explicit
#define atomic_exchange(object, value) hetero_xchg(object, value, memory_order_seq_cst)
#define atomic_exchange_explicit(object, value, ...) hetero_xchg(object, value, hetero_first(__VA_ARGS__, _))
#undef atomic_compare_exchange_strong
#undef atomic_compare_exchange_strong_explicit
#define atomic_compare_exchange_strong(object, expected, value) hetero_compare_exchange(object, expected, value, memory_order_seq_cst)
#define atomic_compare_exchange_strong_explicit(object, expected, value, success, ...) hetero_compare_exchange(object, expected, value, (success) | hetero_first(__VA_ARGS__, _))
#undef atomic_compare_exchange_weak
#undef atomic_compare_exchange_weak_explicit
#define atomic_compare_exchange_weak(object, expected, value) hetero_compare_exchange(object, expected, value, memory_order_seq_cst)
#define atomic_compare_exchange_weak_explicit(object, expected, value, success, ...) hetero_compare_exchange(object, expected, value, (success) | hetero_first(__VA_ARGS__, _))
#undef atomic_flag_test_and_set
#undef atomic_flag_test_and_set_explicit
#define atomic_flag_test_and_set(object) (hetero_xchg(object, 1, memory_order_seq_cst) != 0)
#define atomic_flag_test_and_set_explicit(object, ...) (hetero_xchg(object, 1, hetero_first(__VA_ARGS__, _)) != 0)
#undef atomic_flag_clear
#undef atomic_flag_clear_explicit
#define atomic_flag_clear(object) ((void)hetero_xchg(object, 0, memory_order_seq_cst))
#define atomic_flag_clear_explicit(object, ...) ((void)hetero_xchg(object, 0, hetero_first(__VA_ARGS__, _)))
#undef atomic_fetch_add
#undef atomic_fetch_add_explicit
#define atomic_fetch_add(object, value) hetero_add(object, value, memory_order_seq_cst)
#define atomic_fetch_add_explicit(object, value, ...) hetero_add(object, value, hetero_first(__VA_ARGS__, _))
#undef atomic_fetch_sub
#undef atomic_fetch_sub_explicit
#define atomic_fetch_sub(object, value) hetero_sub(object, value, memory_order_seq_cst)
#define atomic_fetch_sub_explicit(object, value, ...) hetero_sub(object, value, hetero_first(__VA_ARGS__, _))
#undef atomic_fetch_or
#undef atomic_fetch_or_explicit
#define atomic_fetch_or(object, value) hetero_or(object, value, memory_order_seq_cst)
#define atomic_fetch_or_explicit(object, value, ...) hetero_or(object, value, hetero_first(__VA_ARGS__, _))
#undef atomic_fetch_xor
#undef atomic_fetch_xor_explicit
#define atomic_fetch_xor(object, value) hetero_xor(object, value, memory_order_seq_cst)
#define atomic_fetch_xor_explicit(object, value, ...) hetero_xor(object, value, hetero_first(__VA_ARGS__, _))
#undef atomic_fetch_and
#undef atomic_fetch_and_explicit
#define atomic_fetch_and(object, value) hetero_and(object, value, memory_order_seq_cst)
#define atomic_fetch_and_explicit(object, value, ...) hetero_and(object, value, hetero_first(__VA_ARGS__, _))
#undef atomic_fetch_min
#undef atomic_fetch_min_explicit
#define atomic_fetch_min(object, value) hetero_min(object, value, memory_order_seq_cst)
#define atomic_fetch_min_explicit(object, value, ...) hetero_min(object, value, hetero_first(__VA_ARGS__, _))
#undef atomic_fetch_max
#undef atomic_fetch_max_explicit
#define atomic_fetch_max(object, value) hetero_max(object, value, memory_order_seq_cst)
#define atomic_fetch_max_explicit(object, value, ...) hetero_max(object, value, hetero_first(__VA_ARGS__, _))

// New names for what OpenCL 1.2 has.
#if __OPENCL_C_VERSION__ < 200
#define get_enqueued_local_size get_local_size
#define get_local_linear_id() ((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0))
#define hetero_id_from_0(axis) (get_global_id(axis) - get_global_offset(axis))
#define get_global_linear_id() \
    ((hetero_id_from_0(2) * get_global_size(1) + hetero_id_from_0(1)) * get_global_size(0) + hetero_id_from_0(0))
#endif
