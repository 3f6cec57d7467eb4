#[hetero::kernels("cases/kernels/cycle.cl", "cases/cuda/syntax_error.cu")] //~ ERROR: a module each
mod source {}

fn main() {}
