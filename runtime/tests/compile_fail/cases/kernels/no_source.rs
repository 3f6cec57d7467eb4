#[hetero::kernels()] //~ ERROR: name the source
mod source {}

fn main() {}
