#[hetero::kernels("cases/kernels/pointer_field.cl")] //~ `nodes` //~ field `next`
mod source {}

fn main() {}
