#[hetero::kernels(language = "cuda", source = "template <class T> __global__ void run(T *to) { *to %= 2; }", instances(run = "run<float>"))] //~ ERROR: <source>:1:53:
mod source {}

fn main() {}
