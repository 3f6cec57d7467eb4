#[hetero::datatype]
struct Body<T>(T);

#[hetero::kernels(source = "")]
mod source {
    use super::Body; //~ ERROR: no generics
}

fn main() {}
