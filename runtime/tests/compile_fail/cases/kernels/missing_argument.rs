#[hetero::kernels(source = "kernel void run(int count, float scale) {}")]
mod source {}

unsafe fn launch(kernels: source::Kernels, count: i32) {
    unsafe { kernels.run(1, count) }; //~ E0061
}

fn main() {}
