#[hetero::datatype]
struct Record {
    id: u32,
    name: &'static str, //~ ERROR: store the value itself
}

fn main() {}
