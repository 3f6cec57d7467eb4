#[hetero::kernels(source = "kernel void run() {}", skip(walk))] //~ ERROR: no kernel `walk`
mod source {}

fn main() {}
