#[hetero::datatype]
struct Body<T>(T);

#[hetero::kernels(source = "")]
mod source {
    use super::Body; //~ no generics
}

fn main() {}
