type f32 = f64;
#[hetero::datatype]
struct Body(f32);

#[hetero::kernels(source = "")]
mod source {
    use super::Body; //~ ERROR: laid out differently
}

fn main() {}
