#[hetero::kernels(source = "kernel void run(global float3 *points) {}")]
mod source {}

unsafe fn launch(kernels: source::Kernels, mut points: hetero::DeviceVec<[f32; 3]>) {
    unsafe { kernels.run(1, &mut points) }; //~ E0271
}

fn main() {}
