// What NVRTC gives a program without an `#include`, for the host's compiler.
#pragma once

#include "program.h"

#define __host__
#define __device__
#define __global__
#define __constant__
#define __managed__
#define __grid_constant__
// One block runs at a time.
#define __shared__ static
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_assume(condition)
#define NULL 0
#define offsetof __builtin_offsetof
#define assert(condition) ((condition) ? (void)0 : ::emulator::crash(710))

typedef unsigned long size_t;
typedef long ptrdiff_t, clock_t;
typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;
struct cudaExtent { size_t width, height, depth; };

#define VECTORS(name, T) \
    struct name##1 { T x; }; \
    struct alignas(2 * sizeof(T)) name##2 { T x, y; }; \
    struct name##3 { T x, y, z; }; \
    struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
    inline name##1 make_##name##1(T x) { return {x}; } \
    inline name##2 make_##name##2(T x, T y) { return {x, y}; } \
    inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
    inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
VECTORS(char, signed char) VECTORS(uchar, unsigned char) VECTORS(short, short)
VECTORS(ushort, unsigned short) VECTORS(int, int) VECTORS(uint, unsigned) VECTORS(long, long)
VECTORS(ulong, unsigned long) VECTORS(longlong, long long) VECTORS(ulonglong, unsigned long long)
VECTORS(float, float) VECTORS(double, double)
#undef VECTORS

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    constexpr dim3(uint3 it) : x(it.x), y(it.y), z(it.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
};

// The driver changes them with the thread, to which they are constant.
#pragma GCC visibility push(default)
extern const uint3 threadIdx, blockIdx;
extern const dim3 blockDim, gridDim;
extern "C" int printf(const char *, ...);
extern "C" void *memcpy(void *, const void *, size_t), *memset(void *, int, size_t);
extern "C" void *malloc(size_t), free(void *);
#pragma GCC visibility pop
constexpr int warpSize = 32;
inline size_t __cvta_generic_to_global(const void *place) { return (size_t)place; }
inline void *__cvta_global_to_generic(size_t place) { return (void *)place; }

namespace emulator {

template <class To, class From> To bits(From from) {
    To to{};
    __builtin_memcpy(&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
    return to;
}

// What `extern __shared__` arrays are bound to.
struct Dynamic {
    template <class Array> operator Array &() const { return *reinterpret_cast<Array *>(dynamic_shared); }
};

template <unsigned long... Index> struct Sequence {};

template <class... Parameters, unsigned long... Index>
void call(void (*kernel)(Parameters...), void **arguments, Sequence<Index...>) {
    kernel(*static_cast<Parameters *>(arguments[Index])...);
}

template <class... Parameters>
Symbol describe(const char *name, void (*kernel)(Parameters...), int threads, int shared, int registers) {
    static const unsigned long sizes[] = {sizeof(Parameters)..., 0};
    auto run = [](void *function, void **arguments) {
        call((void (*)(Parameters...))function, arguments, Sequence<__integer_pack(sizeof...(Parameters))...>{});
    };
    return {name, run, (void *)kernel, sizes, threads, shared, registers};
}

template <class Variable> Symbol describe(const char *name, Variable *variable) {
    static const unsigned long size = sizeof(Variable);
    return {name, nullptr, (void *)variable, &size, 0, 0, 0};
}

}  // namespace emulator

#include "device_math.h"
#include "device_threads.h"
