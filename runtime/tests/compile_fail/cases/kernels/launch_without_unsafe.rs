#[hetero::kernels(source = "kernel void run() {}")]
mod source {}

fn launch(kernels: source::Kernels) {
    kernels.run(1); //~ E0133
}

fn main() {}
