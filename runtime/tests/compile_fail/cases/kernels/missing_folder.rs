#[hetero::kernels(source = "", include = ["nowhere"])] //~ ERROR: there is no folder
mod source {}

fn main() {}
