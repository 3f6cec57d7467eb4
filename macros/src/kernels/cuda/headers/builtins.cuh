// What NVRTC declares by itself, for clang. Only `cargo check` reads this: a card runs NVIDIA's own.

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __device__
#define __grid_constant__
#define __forceinline__ __inline__
#define __noinline__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __launch_bounds__(threads, ...) __attribute__((launch_bounds(threads)))
#define __maxnreg__(registers)
#define NULL 0
#define offsetof __builtin_offsetof
#define assert(condition) ((void)(condition))

typedef unsigned long size_t;
typedef long ptrdiff_t, clock_t;
typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;
struct cudaExtent { size_t width, height, depth; };

#define EACH_INTEGER(F) F(int) F(unsigned) F(long) F(unsigned long) F(long long) F(unsigned long long)
#define EACH_NUMBER(F) EACH_INTEGER(F) F(float) F(double)

#define VECTORS(name, T) \
    struct name##1 { T x; }; \
    struct __align__(2 * sizeof(T)) name##2 { T x, y; }; \
    struct name##3 { T x, y, z; }; \
    struct __align__(sizeof(T) > 4 ? 16 : 4 * sizeof(T)) name##4 { T x, y, z, w; }; \
    __device__ name##1 make_##name##1(T); \
    __device__ name##2 make_##name##2(T, T); \
    __device__ name##3 make_##name##3(T, T, T); \
    __device__ name##4 make_##name##4(T, T, T, T);
VECTORS(char, signed char) VECTORS(short, short) VECTORS(int, int) VECTORS(long, long)
VECTORS(uchar, unsigned char) VECTORS(ushort, unsigned short) VECTORS(uint, unsigned) VECTORS(ulong, unsigned long)
VECTORS(longlong, long long) VECTORS(ulonglong, unsigned long long) VECTORS(float, float) VECTORS(double, double)

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    constexpr dim3(uint3 sides) : dim3(sides.x, sides.y, sides.z) {}
    __device__ operator uint3() const;
};
extern const __device__ uint3 threadIdx, blockIdx;
extern const __device__ dim3 blockDim, gridDim;
extern const __device__ int warpSize;

extern "C" {
__device__ int printf(const char *, ...);
__device__ void *malloc(size_t), free(void *), *memcpy(void *, const void *, size_t), *memset(void *, int, size_t);
}

namespace std {
template <class T> struct remove_reference { typedef T type; };
template <class T> struct remove_reference<T &> { typedef T type; };
template <class T> struct remove_reference<T &&> { typedef T type; };
template <class T> constexpr typename remove_reference<T>::type &&move(T &&it) { return (typename remove_reference<T>::type &&)it; }
template <class T> constexpr T &&forward(typename remove_reference<T>::type &it) { return (T &&)it; }
template <class T> class initializer_list {
    const T *first;
    size_t count;

public:
    constexpr const T *begin() const { return first; }
    constexpr const T *end() const { return first + count; }
    constexpr size_t size() const { return count; }
};
}

// Mathematics. Each function takes floats, doubles or a mixture, and has a twin for floats alone.
#define ONE(name) \
    __device__ float name##f(float), name(float); \
    __device__ double name(double); \
    template <class T, class = decltype(T() % 1)> __device__ double name(T);
#define TWO(name) \
    __device__ float name##f(float, float), name(float, float); \
    __device__ double name(double, double); \
    template <class A, class B, class = decltype(A() * B() < 0.0)> __device__ double name(A, B);
#define OTHER(Single, Double, name, singles, doubles) \
    __device__ Single name##f singles, name singles; \
    __device__ Double name doubles;
#define THREE(name) OTHER(float, double, name, (float, float, float), (double, double, double))
#define SCALING(name, By) OTHER(float, double, name, (float, By), (double, By))
#define WHOLE(Result, name) OTHER(Result, Result, name, (float), (double))
ONE(acos) ONE(acosh) ONE(asin) ONE(asinh) ONE(atan) ONE(atanh) ONE(cbrt) ONE(ceil) ONE(cos) ONE(cosh) ONE(cospi)
ONE(cyl_bessel_i0) ONE(cyl_bessel_i1) ONE(erf) ONE(erfc) ONE(erfcinv) ONE(erfcx) ONE(erfinv) ONE(exp) ONE(exp10)
ONE(exp2) ONE(expm1) ONE(fabs) ONE(floor) ONE(j0) ONE(j1) ONE(lgamma) ONE(log) ONE(log10) ONE(log1p) ONE(log2)
ONE(logb) ONE(nearbyint) ONE(normcdf) ONE(normcdfinv) ONE(rcbrt) ONE(rint) ONE(round) ONE(rsqrt) ONE(sin) ONE(sinh)
ONE(sinpi) ONE(sqrt) ONE(tan) ONE(tanh) ONE(tgamma) ONE(trunc) ONE(y0) ONE(y1)
TWO(atan2) TWO(copysign) TWO(fdim) TWO(fmax) TWO(fmin) TWO(fmod) TWO(hypot) TWO(nextafter) TWO(pow) TWO(remainder)
TWO(rhypot) THREE(fma) THREE(norm3d) THREE(rnorm3d)
SCALING(ldexp, int) SCALING(scalbn, int) SCALING(scalbln, long) SCALING(frexp, int *)
WHOLE(int, ilogb) WHOLE(long, lrint) WHOLE(long, lround) WHOLE(long long, llrint) WHOLE(long long, llround)
OTHER(float, double, modf, (float, float *), (double, double *))
OTHER(float, double, remquo, (float, float, int *), (double, double, int *))
OTHER(float, double, jn, (int, float), (int, double)) OTHER(float, double, yn, (int, float), (int, double))
OTHER(void, void, sincos, (float, float *, float *), (double, double *, double *))
OTHER(void, void, sincospi, (float, float *, float *), (double, double *, double *))
__device__ float pow(float, int), nanf(const char *), fdividef(float, float), abs(float), norm4df(float, float, float, float);
__device__ double nan(const char *), abs(double), norm4d(double, double, double, double);
__device__ bool isnan(float), isnan(double), isinf(float), isinf(double);
__device__ bool isfinite(float), isfinite(double), signbit(float), signbit(double);

#define EXTREMES(T) __device__ T min(T, T), max(T, T);
#define MIXED(T, A, B) __device__ T min(A, B), min(B, A), max(A, B), max(B, A);
#define SIGNED(T) MIXED(unsigned T, T, unsigned T) __device__ T abs(T);
EACH_NUMBER(EXTREMES) SIGNED(int) SIGNED(long) SIGNED(long long) MIXED(double, float, double)
__device__ unsigned umin(unsigned, unsigned), umax(unsigned, unsigned);
__device__ long labs(long);
__device__ long long llabs(long long), llmin(long long, long long), llmax(long long, long long);

// Intrinsics.
#define ROUNDED(Result, name, ...) \
    __device__ Result name##_rn(__VA_ARGS__), name##_rz(__VA_ARGS__), name##_ru(__VA_ARGS__), name##_rd(__VA_ARGS__);
#define ARITHMETIC(prefix, T) \
    ROUNDED(T, prefix##add, T, T) ROUNDED(T, prefix##sub, T, T) ROUNDED(T, prefix##mul, T, T) \
    ROUNDED(T, prefix##div, T, T) ROUNDED(T, prefix##rcp, T) ROUNDED(T, prefix##sqrt, T)
#define CASTS(name, T) \
    ROUNDED(T, __float2##name, float) ROUNDED(T, __double2##name, double) ROUNDED(float, __##name##2float, T)
ARITHMETIC(__f, float) ARITHMETIC(__d, double) ROUNDED(float, __double2float, double)
ROUNDED(float, __fmaf, float, float, float) ROUNDED(double, __fma, double, double, double)
CASTS(int, int) CASTS(uint, unsigned) CASTS(ll, long long) CASTS(ull, unsigned long long)
ROUNDED(double, __ll2double, long long) ROUNDED(double, __ull2double, unsigned long long)
__device__ float __cosf(float), __sinf(float), __tanf(float), __expf(float), __exp10f(float), __logf(float), __log2f(float),
    __log10f(float), __powf(float, float), __fdividef(float, float), __saturatef(float), __frsqrt_rn(float),
    __int_as_float(int), __uint_as_float(unsigned);
__device__ void __sincosf(float, float *, float *);
__device__ double __longlong_as_double(long long), __hiloint2double(int, int), __int2double_rn(int), __uint2double_rn(unsigned);
__device__ int __float_as_int(float), __double2hiint(double), __double2loint(double), __clz(int), __clzll(long long),
    __ffs(int), __ffsll(long long), __popc(unsigned), __popcll(unsigned long long), __mul24(int, int), __mulhi(int, int),
    __hadd(int, int), __rhadd(int, int), __dp4a(int, int, int), __dp4a(char4, char4, int);
__device__ unsigned __float_as_uint(float), __brev(unsigned), __umul24(unsigned, unsigned), __umulhi(unsigned, unsigned),
    __uhadd(unsigned, unsigned), __urhadd(unsigned, unsigned), __sad(int, int, unsigned), __fns(unsigned, unsigned, int),
    __dp4a(uchar4, uchar4, unsigned);
#define TERNARY(name) __device__ unsigned name(unsigned, unsigned, unsigned);
TERNARY(__usad) TERNARY(__byte_perm) TERNARY(__dp4a) TERNARY(__funnelshift_l) TERNARY(__funnelshift_lc)
TERNARY(__funnelshift_r) TERNARY(__funnelshift_rc)
__device__ long long __double_as_longlong(double), __mul64hi(long long, long long), clock64();
__device__ unsigned long long __brevll(unsigned long long), __umul64hi(unsigned long long, unsigned long long);
__device__ clock_t clock();
__device__ size_t __cvta_generic_to_shared(const void *), __cvta_generic_to_global(const void *);

#define LANES(name) __device__ unsigned name##2(unsigned, unsigned), name##4(unsigned, unsigned);
#define SIGNS(name) LANES(name##s) LANES(name##u)
LANES(__vadd) LANES(__vsub) LANES(__vaddss) LANES(__vaddus) LANES(__vsubss) LANES(__vsubus) LANES(__vcmpeq) LANES(__vcmpne)
SIGNS(__vabsdiff) SIGNS(__vavg) SIGNS(__vmax) SIGNS(__vmin) SIGNS(__vsad)
SIGNS(__vcmpge) SIGNS(__vcmpgt) SIGNS(__vcmple) SIGNS(__vcmplt)

#define LOAD(name) template <class T> __device__ T name(const T *);
#define STORE(name) template <class T> __device__ void name(T *, T);
LOAD(__ldg) LOAD(__ldca) LOAD(__ldcg) LOAD(__ldcs) LOAD(__ldcv) LOAD(__ldlu)
STORE(__stcg) STORE(__stcs) STORE(__stwb) STORE(__stwt)

// Barriers, warp calls and atomics. clang has `__syncthreads`.
__device__ int __syncthreads_count(int), __syncthreads_and(int), __syncthreads_or(int);
__device__ void __threadfence(), __threadfence_block(), __threadfence_system(), __syncwarp(unsigned = ~0U),
    __nanosleep(unsigned), __trap(), __brkpt();
__device__ int __all_sync(unsigned, int), __any_sync(unsigned, int);
__device__ unsigned __ballot_sync(unsigned, int), __activemask();
#define WARP(T) \
    __device__ T __shfl_sync(unsigned, T, int, int = 32), __shfl_xor_sync(unsigned, T, int, int = 32); \
    __device__ T __shfl_up_sync(unsigned, T, unsigned, int = 32), __shfl_down_sync(unsigned, T, unsigned, int = 32); \
    __device__ unsigned __match_any_sync(unsigned, T), __match_all_sync(unsigned, T, int *);
#define REDUCE(name, T) __device__ T __reduce_##name##_sync(unsigned, T);
EACH_NUMBER(WARP) REDUCE(add, int) REDUCE(min, int) REDUCE(max, int) REDUCE(add, unsigned) REDUCE(min, unsigned)
REDUCE(max, unsigned) REDUCE(and, unsigned) REDUCE(or, unsigned) REDUCE(xor, unsigned)

#define SCOPED(T, name, ...) \
    __device__ T atomic##name(__VA_ARGS__), atomic##name##_block(__VA_ARGS__), atomic##name##_system(__VA_ARGS__);
#define ATOMIC(T, name) SCOPED(T, name, T *, T)
#define BITWISE(T) ATOMIC(T, Min) ATOMIC(T, Max) ATOMIC(T, And) ATOMIC(T, Or) ATOMIC(T, Xor)
#define ADDITIVE(T) ATOMIC(T, Add) ATOMIC(T, Exch) SCOPED(T, CAS, T *, T, T) BITWISE(T)
ADDITIVE(int) ADDITIVE(unsigned) ADDITIVE(unsigned long long) BITWISE(long long)
ATOMIC(int, Sub) ATOMIC(unsigned, Sub) ATOMIC(unsigned, Inc) ATOMIC(unsigned, Dec)
ATOMIC(float, Add) ATOMIC(float, Exch) ATOMIC(double, Add)
__device__ unsigned short atomicCAS(unsigned short *, unsigned short, unsigned short);

// Texture and surface objects, which other code makes.
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };
#define TEXTURE(name, ...) \
    template <class T> __device__ T name(cudaTextureObject_t, __VA_ARGS__); \
    template <class T> __device__ void name(T *, cudaTextureObject_t, __VA_ARGS__);
#define SURFACE(name, ...) \
    template <class T> __device__ T name##read(cudaSurfaceObject_t, __VA_ARGS__, cudaSurfaceBoundaryMode = {}); \
    template <class T> __device__ void name##read(T *, cudaSurfaceObject_t, __VA_ARGS__, cudaSurfaceBoundaryMode = {}); \
    template <class T> __device__ void name##write(T, cudaSurfaceObject_t, __VA_ARGS__, cudaSurfaceBoundaryMode = {});
TEXTURE(tex1Dfetch, int) TEXTURE(tex1D, float) TEXTURE(tex2D, float, float) TEXTURE(tex3D, float, float, float)
TEXTURE(tex1DLayered, float, int) TEXTURE(tex2DLayered, float, float, int) TEXTURE(texCubemap, float, float, float)
TEXTURE(tex1DLod, float, float) TEXTURE(tex2DLod, float, float, float) TEXTURE(tex3DLod, float, float, float, float)
SURFACE(surf1D, int) SURFACE(surf2D, int, int) SURFACE(surf3D, int, int, int) SURFACE(surf2DLayered, int, int, int)

#undef EACH_INTEGER
#undef EACH_NUMBER
#undef VECTORS
#undef ONE
#undef TWO
#undef OTHER
#undef THREE
#undef SCALING
#undef WHOLE
#undef EXTREMES
#undef MIXED
#undef SIGNED
#undef ROUNDED
#undef ARITHMETIC
#undef CASTS
#undef TERNARY
#undef LANES
#undef SIGNS
#undef LOAD
#undef STORE
#undef WARP
#undef REDUCE
#undef SCOPED
#undef ATOMIC
#undef BITWISE
#undef ADDITIVE
#undef TEXTURE
#undef SURFACE
