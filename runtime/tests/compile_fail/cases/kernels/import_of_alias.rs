#[hetero::datatype]
struct Mass(f32);
type Body = Mass;

#[hetero::kernels(source = "")]
mod source {
    use super::Body; //~ ERROR: not_an_alias
}

fn main() {}
