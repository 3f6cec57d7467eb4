#[hetero::kernels("nowhere.cl")] //~ there is no file //~ nowhere.cl
mod source {}

fn main() {}
