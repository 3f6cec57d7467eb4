#[hetero::kernels(source = "kernel void run(int count, float scale) {}")]
mod source {}

unsafe fn launch(kernels: source::Kernels, count: i32, scale: f32) {
    unsafe { kernels.run(1, scale, count) }; //~ E0308
}

fn main() {}
