#[hetero::datatype]
struct Record { //~ E0204
    id: u32,
    name: String, //~ ERROR: use an array
}

fn main() {}
