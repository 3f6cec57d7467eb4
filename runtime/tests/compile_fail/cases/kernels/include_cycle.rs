#[hetero::kernels("cases/kernels/cycle.cl")] //~ include cycle //~ cycle.h
mod source {}

fn main() {}
