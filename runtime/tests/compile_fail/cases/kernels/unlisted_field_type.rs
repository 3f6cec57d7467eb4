#[hetero::datatype]
struct Mass(f32);
#[hetero::datatype]
struct Body(Mass);

#[hetero::kernels(source = "")]
mod source {
    use super::Body; //~ ERROR: add a `use`
}

fn main() {}
