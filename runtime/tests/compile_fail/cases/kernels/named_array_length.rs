const AXES: usize = 3;
#[hetero::datatype]
struct Body([f32; AXES]);

#[hetero::kernels(source = "")]
mod source {
    use super::Body; //~ ERROR: as a number
}

fn main() {}
