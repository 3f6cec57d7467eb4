#[hetero::kernels(source = "kernel void run(image2d_t plane) {}")]
mod source {}

unsafe fn launch(kernels: source::Kernels, volume: hetero::image::Image3d<f32>) {
    unsafe { kernels.run(1, &volume) }; //~ E0308
}

fn main() {}
