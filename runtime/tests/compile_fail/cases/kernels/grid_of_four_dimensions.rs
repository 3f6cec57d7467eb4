#[hetero::kernels(source = "kernel void run() {}")]
mod source {}

unsafe fn launch(kernels: source::Kernels, grid: [usize; 4]) {
    unsafe { kernels.run(grid) }; //~ E0277
}

fn main() {}
