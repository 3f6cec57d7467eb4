#[hetero::kernels(source = "", defines(A))] //~ ERROR: expected a file name
mod source {}

fn main() {}
