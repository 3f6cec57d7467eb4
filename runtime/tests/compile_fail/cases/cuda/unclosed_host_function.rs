#[hetero::kernels(language = "cuda", source = "void host() {\n__global__ void run() {}")] //~ ERROR: <source>:2:
mod source {}

fn main() {}
