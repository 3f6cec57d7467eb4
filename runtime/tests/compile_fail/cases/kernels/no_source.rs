#[hetero::kernels()] //~ name the OpenCL source
mod source {}

fn main() {}
