#[hetero::kernels(source = "", defines(A))] //~ expected a file name
mod source {}

fn main() {}
