// The arithmetic of `cuComplex.h`, and cuFFT's names for its types.

#define __COMPLEX(Real, Complex, f) \
    typedef Real##2 Complex; \
    __device__ inline Complex make_##Complex(Real re, Real im) { return {re, im}; } \
    __device__ inline Real cuCreal##f(Complex a) { return a.x; } \
    __device__ inline Real cuCimag##f(Complex a) { return a.y; } \
    __device__ inline Real cuCabs##f(Complex a) { return hypot(a.x, a.y); } \
    __device__ inline Complex cuConj##f(Complex a) { return {a.x, -a.y}; } \
    __device__ inline Complex cuCadd##f(Complex a, Complex b) { return {a.x + b.x, a.y + b.y}; } \
    __device__ inline Complex cuCsub##f(Complex a, Complex b) { return {a.x - b.x, a.y - b.y}; } \
    __device__ inline Complex cuCmul##f(Complex a, Complex b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; } \
    __device__ inline Complex cuCfma##f(Complex a, Complex b, Complex c) { return cuCadd##f(cuCmul##f(a, b), c); } \
    __device__ inline Complex cuCdiv##f(Complex a, Complex b) { \
        Real size = cuCabs##f(b); \
        return cuCmul##f({a.x / size, a.y / size}, {b.x / size, -b.y / size}); \
    }
__COMPLEX(float, cuFloatComplex, f)
__COMPLEX(double, cuDoubleComplex, )
#define make_cuComplex make_cuFloatComplex

typedef float2 cuComplex;
typedef float2 cufftComplex;
typedef double2 cufftDoubleComplex;
typedef float cufftReal;
typedef double cufftDoubleReal;
