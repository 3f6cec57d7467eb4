#[hetero::kernels(source = "kernel void run(local int *room) {}")]
mod source {}

unsafe fn launch(kernels: source::Kernels, room: hetero::Local<u8>) {
    unsafe { kernels.run(1, room) }; //~ E0308
}

fn main() {}
