// The OpenCL C that generated programs are written in, as CUDA C++. `kernel.cl` has the other
// meaning of each macro in capitals.

#define FUNCTION static __device__ __forceinline__
// Without the 1, the assembler spills registers to fit more blocks.
#define ENTRY_POINT extern "C" __global__ __launch_bounds__(GROUP, 1)
#define PAIR(type, first, second) [&] { type pair; pair.field_0 = first; pair.field_1 = second; return pair; }()
#define GLOBAL
#define SHARED __shared__
#define RESTRICT __restrict__
#define LITERAL(type) type
#define ZERO(type) type{}
#define TEMPORARY(type) const_cast<type &>(static_cast<const type &>(type{}))
#define local
#if __CUDA_ARCH__ >= 700
#define PAUSE __nanosleep(0)
#else
#define PAUSE __threadfence_block()
#endif

// NVRTC takes minutes to spread a large array over registers, unless it is copied by a loop. C++
// does not pack a struct around a member that has such methods.
#define LONG_LOOP _Pragma("unroll 1")
#define LARGE_ARRAY(type) OF(COPY_UNLESS, HAS_PACKED)(type)
#define COPY_UNLESS_1(type)
#define COPY_UNLESS_0(type) \
    type() = default; \
    __device__ type(const type &other) { *this = other; } \
    __device__ type &operator=(const type &other) { \
        LONG_LOOP for (unsigned i = 0; i < sizeof at / sizeof *at; i++) at[i] = other.at[i]; \
        return *this; \
    }

// A run of more than one starts on a multiple of its bytes. The mask so changes nothing, but it is
// the one hint on which NVRTC joins the accesses to a run.
#define ELEMENT(pointer, index) element<RUN>(pointer, index)
template <unsigned long LEN, class Element> FUNCTION Element &element(Element *all, unsigned long index) {
    const unsigned long BYTES = LEN * sizeof(Element);
    if (LEN == 1 || BYTES & (BYTES - 1)) return all[index];
    auto run = __cvta_generic_to_global(all + (index & ~(LEN - 1))) & ~(BYTES - 1);
    return ((Element *)__cvta_global_to_generic(run))[index % LEN];
}

// Hides where a quotient came from. NVRTC 12.9 takes twice as long for each `x = x / 2 + 5` in a row.
template <class Number> FUNCTION Number SHRUNK(Number number) {
    unsigned narrow = number;
    unsigned long wide = number;
    asm("" : "+r"(narrow));
    asm("" : "+l"(wide));
    return sizeof number > 4 ? wide : narrow;
}

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

#define get_local_id(axis) ((ulong)threadIdx.x)
#define get_group_id(axis) ((ulong)blockIdx.x)
#define get_num_groups(axis) ((ulong)gridDim.x)
#define barrier(fence) __syncthreads()
#define atomic_inc(place) atomicAdd(place, 1U)
#define atomic_add atomicAdd
#define atomic_cmpxchg(place, expected, value) atomicCAS(place, (uint)(expected), value)
#define prefetch(pointer, count)

#define INFINITY __int_as_float(0x7f800000)
#define M_PI 3.14159265358979323846
#define M_PI_F 3.14159265358979323846f

// Only unsigned numbers are counted. 64 bits take twice the instructions of 32.
template <class Bits> FUNCTION int popcount(Bits a) { return sizeof a > 4 ? __popcll(a) : __popc(a); }
template <class Bits> FUNCTION int clz(Bits a) { return sizeof a > 4 ? __clzll(a) : __clz(a) - 32 + 8 * sizeof a; }
FUNCTION bool isnormal(float a) { return fabs(a) >= 0x1p-126f && isfinite(a); }
FUNCTION bool isnormal(double a) { return fabs(a) >= 0x1p-1022 && isfinite(a); }

