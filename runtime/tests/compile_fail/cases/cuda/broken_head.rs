#[hetero::kernels(language = "cuda", source = "__global__ voidrun(int *to) {}")] //~ ERROR: <source>:1:
mod source {}

fn main() {}
