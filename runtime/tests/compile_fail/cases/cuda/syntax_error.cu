#include <vector>

std::vector<int> of_the_host;

__device__ int helper(int value) { return valeu; }

__global__ void run(int *to) { *to = 1; }
