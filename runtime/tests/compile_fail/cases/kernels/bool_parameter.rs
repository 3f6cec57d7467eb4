#[hetero::kernels(source = "kernel void run(bool flag) {}")] //~ ERROR: /(?s)parameter `flag`.*uchar/
mod source {}

fn main() {}
