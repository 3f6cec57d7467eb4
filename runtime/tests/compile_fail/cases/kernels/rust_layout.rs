#[derive(Clone, Copy, hetero::Datatype)]
struct Body(u8, f64);

#[hetero::kernels(source = "")]
mod source {
    use super::Body; //~ ERROR: add `#[repr(C)]`
}

fn main() {}
