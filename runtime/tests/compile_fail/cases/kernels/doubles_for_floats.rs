#[hetero::kernels(source = "kernel void run(global float *values) {}")]
mod source {}

unsafe fn launch(kernels: source::Kernels, mut values: hetero::DeviceVec<f64>) {
    unsafe { kernels.run(1, &mut values) }; //~ E0271
}

fn main() {}
