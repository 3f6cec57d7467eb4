#[hetero::kernels(language = "cuda", source = "__global__ void run(float3 *points) {}")]
mod source {}

unsafe fn launch(kernels: source::Kernels, mut points: hetero::DeviceVec<hetero::vector::Float3>) {
    unsafe { kernels.run(1, &mut points) }; //~ E0271
}

fn main() {}
