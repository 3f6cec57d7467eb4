#[hetero::kernels(language = "cuda", source = "__device__ void helper() {}", instances(run = "helper"))] //~ ERROR: not a `__global__` function
mod source {}

fn main() {}
