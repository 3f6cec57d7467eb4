#[hetero::kernels(language = "cuda", source = "#include <cub/cub.cuh>\n__global__ void run(int *to) { *to = cub::LaneId(); }")] //~ ERROR: left out: cub/cub.cuh
mod source {}

fn main() {}
