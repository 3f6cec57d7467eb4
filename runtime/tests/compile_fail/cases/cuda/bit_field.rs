#[hetero::kernels(language = "cuda", source = "struct A { int a : 3; };\n__global__ void run(A a) {}")] //~ ERROR: no bit-fields
mod source {}

fn main() {}
