#[hetero::kernels(source = "", options = "-Ihere")] //~ ERROR: use `include
mod source {}

fn main() {}
