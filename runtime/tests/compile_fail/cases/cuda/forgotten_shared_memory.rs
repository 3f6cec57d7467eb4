#[hetero::kernels(language = "cuda", source = "extern __shared__ int room[]; __global__ void run() { room[0] = 1; }")]
mod source {}

unsafe fn launch(kernels: source::Kernels) {
    unsafe { kernels.run(1) }; //~ E0061
}

fn main() {}
