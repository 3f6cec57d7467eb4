// Barriers, warp calls and atomics, after the CUDA C++ Programming Guide.
#pragma once

inline void __syncthreads() { emulator::meet_block(false); }
inline int __syncthreads_count(int vote) { return emulator::meet_block(vote); }
inline int __syncthreads_or(int vote) { return emulator::meet_block(vote) > 0; }
inline int __syncthreads_and(int vote) { return emulator::meet_block(!vote) == 0; }
inline void __threadfence() { emulator::pause(); }
inline void __threadfence_block() { emulator::pause(); }
inline void __threadfence_system() { emulator::pause(); }
inline void __nanosleep(unsigned) { emulator::pause(); }
[[noreturn]] inline void __trap() { emulator::crash(719); }
inline long long clock64() { static long long ticks; return ticks += 1000; }
inline clock_t clock() { return clock64(); }

namespace emulator {

inline int lane() { return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32; }

// A lane that takes no part gives a value that means nothing.
template <class T> T shuffle(unsigned mask, T own, int source) {
    Word all[32];
    return bits<T>(meet_warp(mask, bits<Word>(own), all) >> source & 1 ? all[source] : 0xdeadbeefdeadbeef);
}

// Combines `start` with the value and the number of each lane that takes part.
template <class T, class Step> T across(unsigned mask, Word own, T start, Step step) {
    Word all[32];
    unsigned lanes = meet_warp(mask, own, all);
    for (int at = 0; at < 32; at++)
        if (lanes >> at & 1) start = step(start, all[at], at);
    return start;
}

// Threads change only where they wait, so this is atomic.
template <class T> T exchange(T *place, T value) {
    T old = *place;
    *place = value;
    return old;
}

}  // namespace emulator

// Each lane runs alone between two warp calls, which independent scheduling allows.
inline unsigned __activemask() { return 1U << emulator::lane(); }
inline void __syncwarp(unsigned mask = ~0U) { emulator::shuffle(mask, 0, 0); }
inline unsigned __ballot_sync(unsigned mask, int vote) {
    return emulator::across(mask, vote != 0, 0U, [](unsigned votes, emulator::Word it, int at) { return votes | it << at; });
}
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }

#define WARP_CALLS(T) \
    inline T __shfl_sync(unsigned mask, T own, int source, int width = 32) { \
        return emulator::shuffle(mask, own, emulator::lane() / width * width + (source & (width - 1))); \
    } \
    inline T __shfl_up_sync(unsigned mask, T own, unsigned delta, int width = 32) { \
        int lane = emulator::lane(); \
        return emulator::shuffle(mask, own, unsigned(lane % width) >= delta ? lane - delta : lane); \
    } \
    inline T __shfl_down_sync(unsigned mask, T own, unsigned delta, int width = 32) { \
        int lane = emulator::lane(); \
        return emulator::shuffle(mask, own, lane % width + delta < unsigned(width) ? lane + delta : lane); \
    } \
    inline T __shfl_xor_sync(unsigned mask, T own, int flip, int width = 32) { \
        int lane = emulator::lane(); \
        return emulator::shuffle(mask, own, (lane ^ flip) / width <= lane / width ? lane ^ flip : lane); \
    } \
    inline unsigned __match_any_sync(unsigned mask, T value) { \
        auto own = emulator::bits<emulator::Word>(value); \
        return emulator::across(mask, own, 0U, [=](unsigned peers, emulator::Word it, int at) { return peers | unsigned(it == own) << at; }); \
    }
WARP_CALLS(int) WARP_CALLS(unsigned) WARP_CALLS(long) WARP_CALLS(unsigned long) WARP_CALLS(long long)
WARP_CALLS(unsigned long long) WARP_CALLS(float) WARP_CALLS(double)
#undef WARP_CALLS

#define REDUCE(name, T, step) \
    inline T __reduce_##name##_sync(unsigned mask, T own) { \
        return emulator::across(mask, own, own, [](T a, T b, int at) -> T { return at == emulator::lane() ? a : step; }); \
    }
REDUCE(add, int, a + b) REDUCE(min, int, min(a, b)) REDUCE(max, int, max(a, b))
REDUCE(add, unsigned, a + b) REDUCE(min, unsigned, min(a, b)) REDUCE(max, unsigned, max(a, b))
REDUCE(and, unsigned, a & b) REDUCE(or, unsigned, a | b) REDUCE(xor, unsigned, a ^ b)
#undef REDUCE

#define ATOMIC(name, T, value) \
    inline T atomic##name(T *a, T b) { return emulator::exchange<T>(a, value); } \
    inline T atomic##name##_block(T *a, T b) { return atomic##name(a, b); } \
    inline T atomic##name##_system(T *a, T b) { return atomic##name(a, b); }
// A thread whose swap fails may be waiting for another.
#define SWAP(name, T) \
    inline T name(T *a, T expected, T b) { \
        T old = emulator::exchange(a, *a == expected ? b : *a); \
        if (old != expected) emulator::pause(); \
        return old; \
    }
#define ATOMICS(T) \
    ATOMIC(Add, T, 0ULL + *a + b) ATOMIC(Exch, T, b) ATOMIC(Min, T, min(*a, b)) ATOMIC(Max, T, max(*a, b)) \
    ATOMIC(And, T, *a & b) ATOMIC(Or, T, *a | b) ATOMIC(Xor, T, *a ^ b) \
    SWAP(atomicCAS, T) SWAP(atomicCAS_block, T) SWAP(atomicCAS_system, T)
ATOMICS(int) ATOMICS(unsigned) ATOMICS(unsigned long long) SWAP(atomicCAS, unsigned short)
ATOMIC(Sub, int, 0U + *a - b) ATOMIC(Sub, unsigned, *a - b)
ATOMIC(Min, long long, min(*a, b)) ATOMIC(Max, long long, max(*a, b))
ATOMIC(Inc, unsigned, *a >= b ? 0 : *a + 1) ATOMIC(Dec, unsigned, !*a || *a > b ? b : *a - 1)
ATOMIC(Add, float, *a + b) ATOMIC(Add, double, *a + b) ATOMIC(Exch, float, b)
#undef ATOMIC
#undef ATOMICS
#undef SWAP

#define LOAD(name) template <class T> T name(const T *place) { return *place; }
#define STORE(name) template <class T> void name(T *place, T value) { *place = value; }
LOAD(__ldg) LOAD(__ldca) LOAD(__ldcg) LOAD(__ldcs) LOAD(__ldcv) LOAD(__ldlu)
STORE(__stcg) STORE(__stcs) STORE(__stwb) STORE(__stwt)
#undef LOAD
#undef STORE
