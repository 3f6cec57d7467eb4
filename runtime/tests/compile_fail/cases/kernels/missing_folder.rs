#[hetero::kernels(source = "", include = ["nowhere"])] //~ there is no folder
mod source {}

fn main() {}
