#[hetero::kernels(source = "kernel void run(global int *values) {}")]
mod source {}

unsafe fn launch(kernels: source::Kernels, values: hetero::DeviceVec<i32>) {
    unsafe { kernels.run(1, &mut values.slice(..)) }; //~ ERROR: may write to this buffer
}

fn main() {}
