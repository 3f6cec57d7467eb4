#[hetero::kernels(source = "kernel void run(image2d_array_t a) {}")] //~ parameter `a` //~ skip(run)
mod source {}

fn main() {}
