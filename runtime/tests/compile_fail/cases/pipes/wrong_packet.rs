#[hetero::kernels(source = "kernel void run(read_only pipe float in) {}")]
mod source {}

unsafe fn launch(kernels: source::Kernels, mut pipe: hetero::Pipe<i32>) {
    unsafe { kernels.run(1, pipe.reader()) }; //~ E0308
}

fn main() {}
