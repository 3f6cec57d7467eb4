#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;

__constant__ float weights[3];
__device__ unsigned launches = 100;

// Weighs each element and its two neighbours.
extern "C" __global__ void smooth(const float *__restrict__ from, float *to, size_t len) {
    size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i == 0) launches++;
    if (0 < i && i + 1 < len) to[i] = weights[0] * from[i - 1] + weights[1] * from[i] + weights[2] * from[i + 1];
}

namespace shapes {
__global__ void __launch_bounds__(64) measure(dim3 *sizes) { sizes[0] = gridDim, sizes[1] = blockDim; }
__global__ void mark(int *to) { *to = 1; }
namespace inner {
static __global__ void mark(int *to) { *to = 2; }
}
}

namespace {
__global__ void put(int *to, int value) { *to = value; }
__global__ void put(int *to, float value) { *to = -value; }
}

template <class T> struct Room {
    __device__ operator T *() {
        extern __shared__ __align__(8) unsigned char bytes[];
        return (T *)bytes;
    }
};

// Reverses `len` elements in one block.
template <class T> __global__ void reverse(T *values, int len) {
    T *room = Room<T>();
    for (int i = threadIdx.x; i < len; i += blockDim.x) room[i] = values[i];
    __syncthreads();
    for (int i = threadIdx.x; i < len; i += blockDim.x) values[i] = room[len - 1 - i];
}

template <class T, int Threads> __global__ void sum(const T *values, T *total) {
    __shared__ T of_warps[Threads / 32];
    cg::thread_block block = cg::this_thread_block();
    auto warp = cg::tiled_partition<32>(block);
    T own = cg::reduce(warp, values[blockIdx.x * Threads + block.thread_rank()], cg::plus<T>());
    if (warp.thread_rank() == 0) of_warps[warp.meta_group_rank()] = own;
    cg::sync(block);
    if (block.thread_rank() < Threads / 32) atomicAdd(total, of_warps[block.thread_rank()]);
}

// Each tile of eight threads tells its votes, and its neighbours' numbers.
__global__ void tiles(uint4 *to) {
    auto tile = cg::tiled_partition<8>(cg::this_thread_block());
    unsigned own = threadIdx.x;
    to[own] = {tile.ballot(own % 3 == 0), tile.shfl(own, 2), tile.shfl_up(own, 3), tile.shfl_down(own, 3)};
}
