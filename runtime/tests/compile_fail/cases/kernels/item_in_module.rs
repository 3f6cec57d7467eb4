#[hetero::kernels(source = "")]
mod source {
    struct Body; //~ only `use` items
}

fn main() {}
