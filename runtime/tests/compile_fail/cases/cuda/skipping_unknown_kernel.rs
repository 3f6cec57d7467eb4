#[hetero::kernels(language = "cuda", source = "__global__ void run() {}", skip(walk))] //~ ERROR: no kernel `walk`
mod source {}

fn main() {}
