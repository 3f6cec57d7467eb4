#[hetero::kernels(language = "cuda", source = "__global__ void hetero_run() {}")] //~ ERROR: is reserved
mod source {}

fn main() {}
