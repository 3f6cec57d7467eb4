#[hetero::kernels("cases/kernels/pointer_field.cl")] //~ ERROR: /(?s)`nodes`.*field `next`/
mod source {}

fn main() {}
