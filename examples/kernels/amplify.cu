#ifndef GAIN
#define GAIN 1
#endif

__global__ void amplify(const int *from, int *to) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    to[i] = GAIN * from[i];
}
