#[hetero::kernels(source = "", options = "-Ihere")] //~ use `include
mod source {}

fn main() {}
