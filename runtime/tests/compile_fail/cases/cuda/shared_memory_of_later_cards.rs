#[hetero::kernels(language = "cuda", source = "__global__ void run() {\n#if __CUDA_ARCH__ >= 800\nextern __shared__ int room[];\n#endif\n}")]
mod source {}

unsafe fn launch(kernels: source::Kernels) {
    unsafe { kernels.run(1) }; //~ E0061
}

fn main() {}
