#[hetero::kernels(source = "kernel void run(size_t len) {}")] //~ parameter `len` //~ ulong
mod source {}

fn main() {}
