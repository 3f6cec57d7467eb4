#[hetero::kernels(source = "kernel void run(image2d_depth_t a) {}", options = "-cl-std=CL2.0")] //~ ERROR: /(?s)parameter `a`.*skip\(run\)/
mod source {}

fn main() {}
