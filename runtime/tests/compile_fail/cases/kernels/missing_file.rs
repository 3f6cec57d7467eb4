#[hetero::kernels("nowhere.cl")] //~ ERROR: /(?s)there is no file.*nowhere\.cl/
mod source {}

fn main() {}
