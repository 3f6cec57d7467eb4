#[hetero::kernels(source = "kernel void run(read_only pipe int in) {}")]
mod source {}

unsafe fn launch(kernels: source::Kernels, mut pipe: hetero::Pipe<i32>) {
    unsafe { kernels.run(1, pipe.writer()) }; //~ E0308
}

fn main() {}
