#[hetero::datatype]
struct Body(f32);

#[hetero::kernels(source = "")]
mod source {
    use super::*; //~ ERROR: name each type
}

fn main() {}
