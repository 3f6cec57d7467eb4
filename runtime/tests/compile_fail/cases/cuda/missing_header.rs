#[hetero::kernels(language = "cuda", source = "#include \"settings.h\"\n__global__ void run() {}")] //~ ERROR: settings.h
mod source {}

fn main() {}
