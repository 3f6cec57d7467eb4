#[hetero::kernels(language = "cuda", source = "struct List { int *items; };\n__global__ void run(List list) {}")] //~ ERROR: skip(run)
mod source {}

fn main() {}
