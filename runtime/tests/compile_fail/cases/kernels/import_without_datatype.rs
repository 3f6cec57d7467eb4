struct Body(f32);

#[hetero::kernels(source = "")]
mod source {
    use super::Body; //~ ERROR: Body_must_be_a_hetero_datatype
}

fn main() {}
