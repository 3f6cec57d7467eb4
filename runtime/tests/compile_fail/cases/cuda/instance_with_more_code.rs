#[hetero::kernels(language = "cuda", source = "__global__ void run() {}", instances(run = "run; int x"))] //~ ERROR: expected a kernel's name
mod source {}

fn main() {}
