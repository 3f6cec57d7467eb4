#[hetero::kernels(language = "cuda", source = "constexpr int TILE = 48;\nstatic_assert(TILE % 32 == 0);\n__global__ void run() {}")] //~ ERROR: <source>:2:1:
mod source {}

fn main() {}
