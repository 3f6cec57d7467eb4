#[hetero::kernels(source = "kernel void run() {}", skip(walk))] //~ no kernel `walk`
mod source {}

fn main() {}
