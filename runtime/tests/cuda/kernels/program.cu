// A whole program, as nvcc would build it.
#include <iostream>
#include <thrust/device_vector.h>
#include <sys/time.h>

#include "cuda_runtime.h"
#include "program.cuh"

using namespace std;
using std::cout;

static const int BONUS = 1'000;
const std::string GREETING = R"(a "raw" string } with a brace)";
std::vector<int> values{1, 2, 3};
float table[1 << 28];
struct timeval started;
struct Options { string path; vector<int> sizes; Options() { sizes.push_back(1); } } options;
DECLARE_FLAG(is_verbose)
__attribute__((constructor)) static void greet() { cout << GREETING; }

std::vector<float> Scale::apply(std::vector<float> values) const {
#pragma omp parallel for
    for (auto &value : values) value *= factor;
#define LATE 10
    return values;
}

constexpr int twice(int value) { return 2 * value; }
inline float shift(float value) { return value - 1; }
__device__ inline double shift(double value) { return value + 1; }

BEGIN_LIBRARY
// A host function, which must not lend its comment to the kernel.
thrust::device_vector<float> make(int len) { return thrust::device_vector<float>(len); }

__global__ void transform(float *values, uint64_t len) {
    uint i = threadIdx.x;
    if (i < len) values[i] = Scale(twice(LATE))(shift((double)values[i])) + BONUS + std::min(FLT_MAX, std::sqrt(4.0f));
}
END_LIBRARY

#define WITH_LAUNCHER(name, sign) \
    __global__ void __launch_bounds__(32) name(float *values) { values[threadIdx.x] sign##= LATE; } \
    void launch_##name(float *values) { name<<<1, 32>>>(values); }
WITH_LAUNCHER(raise, +)
WITH_LAUNCHER(lower, -);

__device__ float draw(curandState *state) { return curand_uniform(state); }
__global__ void sample(curandState *states, float *to) { *to = draw(states); }

template <class T> __global__ void unused(T *to) { *to = cub::LaneId(); }
template __global__ void unused<int>(int *);

template <class T> void launch(T *values) { library::transform<<<1, 32>>>(values, 3); }
template void launch<float>(float *);

extern "C" int main(int count, char **arguments) try {
    float *on_device;
    CHECK(cudaMalloc(&on_device, 12));
    launch(on_device);
} catch (const std::exception &error) {
    cout << error.what() << endl;
}
