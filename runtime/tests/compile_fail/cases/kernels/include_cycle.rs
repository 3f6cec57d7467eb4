#[hetero::kernels("cases/kernels/cycle.cl")] //~ ERROR: /(?s)include cycle.*cycle\.h/
mod source {}

fn main() {}
