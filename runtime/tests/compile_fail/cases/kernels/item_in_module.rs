#[hetero::kernels(source = "")]
mod source {
    struct Body; //~ ERROR: only `use` items
}

fn main() {}
