#[hetero::datatype]
struct Record {
    id: u32,
    name: &'static str, //~ store the value itself
}

fn main() {}
