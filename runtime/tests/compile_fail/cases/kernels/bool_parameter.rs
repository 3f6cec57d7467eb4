#[hetero::kernels(source = "kernel void run(bool flag) {}")] //~ parameter `flag` //~ uchar
mod source {}

fn main() {}
