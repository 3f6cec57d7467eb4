#[hetero::kernels(language = "cuda", source = "template <class T> __global__ void run(T *to) {}")] //~ ERROR: instances(name = "run<float>")
mod source {}

fn main() {}
