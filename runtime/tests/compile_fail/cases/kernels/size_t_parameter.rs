#[hetero::kernels(source = "kernel void run(size_t len) {}")] //~ ERROR: /(?s)parameter `len`.*ulong/
mod source {}

fn main() {}
