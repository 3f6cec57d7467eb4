#[hetero::kernels(source = "kernel void run(global const int *from, global int *to) {}")]
mod source {}

unsafe fn launch(kernels: source::Kernels, mut both: hetero::DeviceVec<i32>) {
    unsafe { kernels.run(1, &both, &mut both) }; //~ E0502
}

fn main() {}
