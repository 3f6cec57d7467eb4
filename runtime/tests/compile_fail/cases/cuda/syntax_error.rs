#[hetero::kernels("cases/cuda/syntax_error.cu")] //~ ERROR: /syntax_error.cu:5:43: .*valeu/
mod source {}

fn main() {}
