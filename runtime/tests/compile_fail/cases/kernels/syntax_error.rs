#[hetero::kernels("cases/kernels/syntax_error.cl")] //~ ERROR: /(?s)syntax_error\.h:2:20:.*= 1 \+;/
mod source {}

fn main() {}
