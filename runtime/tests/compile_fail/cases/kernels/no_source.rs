#[hetero::kernels()] //~ ERROR: name the OpenCL source
mod source {}

fn main() {}
