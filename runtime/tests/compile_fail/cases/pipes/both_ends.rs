#[hetero::kernels(source = "kernel void run(read_only pipe int in, write_only pipe int out) {}")]
mod source {}

unsafe fn launch(kernels: source::Kernels, mut pipe: hetero::Pipe<i32>) {
    unsafe { kernels.run(1, pipe.reader(), pipe.writer()) }; //~ E0499
}

fn main() {}
