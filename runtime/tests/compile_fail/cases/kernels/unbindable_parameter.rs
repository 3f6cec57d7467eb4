#[hetero::kernels(source = "kernel void run(image2d_array_t a) {}")] //~ ERROR: /(?s)parameter `a`.*skip\(run\)/
mod source {}

fn main() {}
