#[hetero::kernels(language = "cuda", source = "struct A { int a; }; struct B : A { int b; };\n__global__ void run(B b) {}")] //~ ERROR: has a base class
mod source {}

fn main() {}
