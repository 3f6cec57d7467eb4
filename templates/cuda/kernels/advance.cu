#include <cuda_runtime.h>

// `Body` is declared by the Rust module that names this file.
__global__ void advance(Body *bodies, size_t count, float dt) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) bodies[i].position += bodies[i].speed * dt;
}
