#[hetero::kernels(source = "kernel void run(global const int *values) {}")]
mod source {}

unsafe fn launch(kernels: source::Kernels, values: Vec<i32>) {
    unsafe { kernels.run(1, &values) }; //~ ERROR: is not in a device's memory
}

fn main() {}
