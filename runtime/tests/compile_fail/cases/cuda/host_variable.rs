#[hetero::kernels(language = "cuda", source = "int host;\n__global__ void run(int *to) { *to = host; }")] //~ ERROR: /<source>:2:38: .*host/
mod source {}

fn main() {}
