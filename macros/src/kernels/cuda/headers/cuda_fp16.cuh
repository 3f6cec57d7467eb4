// Halves for storage, from `cuda_fp16.h`. Arithmetic is a float's, whose result is rounded again.

extern "C" __device__ unsigned short __nv_float2half_rn(float);
extern "C" __device__ float __nv_half2float(unsigned short);

struct __half {
    unsigned short bits;

    __half() = default;
    __device__ __half(float value) : bits(__nv_float2half_rn(value)) {}
    __device__ operator float() const { return __nv_half2float(bits); }
    __device__ __half operator-() const { return -float(*this); }
};

struct __align__(4) __half2 {
    __half x, y;

    __half2() = default;
    __device__ __half2(__half x, __half y) : x(x), y(y) {}
};

typedef __half half;
typedef __half2 half2;

__device__ inline __half __float2half(float value) { return value; }
__device__ inline __half __float2half_rn(float value) { return value; }
__device__ inline float __half2float(__half value) { return value; }
__device__ inline __half2 make_half2(__half x, __half y) { return {x, y}; }
__device__ inline __half2 __floats2half2_rn(float x, float y) { return {x, y}; }
__device__ inline __half2 __float2half2_rn(float both) { return {both, both}; }
__device__ inline __half2 __float22half2_rn(float2 value) { return {value.x, value.y}; }
__device__ inline float2 __half22float2(__half2 value) { return {value.x, value.y}; }
__device__ inline float __low2float(__half2 value) { return value.x; }
__device__ inline float __high2float(__half2 value) { return value.y; }

#define __HALF_OPERATOR(sign, name) \
    __device__ inline __half operator sign(__half a, __half b) { return float(a) sign float(b); } \
    __device__ inline __half2 operator sign(__half2 a, __half2 b) { return {a.x sign b.x, a.y sign b.y}; } \
    __device__ inline __half &operator sign##=(__half &a, __half b) { return a = a sign b; } \
    __device__ inline __half2 &operator sign##=(__half2 &a, __half2 b) { return a = a sign b; } \
    __device__ inline __half name(__half a, __half b) { return a sign b; } \
    __device__ inline __half2 name##2(__half2 a, __half2 b) { return a sign b; }
__HALF_OPERATOR(+, __hadd) __HALF_OPERATOR(-, __hsub) __HALF_OPERATOR(*, __hmul) __HALF_OPERATOR(/, __hdiv)
__device__ inline __half __hfma(__half a, __half b, __half c) { return fmaf(a, b, c); }
__device__ inline __half2 __hfma2(__half2 a, __half2 b, __half2 c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }
