#[hetero::kernels(language = "cuda", source = "struct Pair { int a; Unknown b; };\n__global__ void run(Pair *to) {}")] //~ ERROR: /<source>:1:22: .*Unknown/
mod source {}

fn main() {}
