#[hetero::kernels(language = "cuda", source = "struct V { __host__ __device__ V(float) {} };\n__host__ __device__ V operator*(V a, V) { return a; }\n__host__ __device__ V operator*(V a, float) { return unknown(a); }\n__global__ void run() { V(1) * 2.0f; }")] //~ ERROR: /<source>:3:54: .*unknown/
mod source {}

fn main() {}
