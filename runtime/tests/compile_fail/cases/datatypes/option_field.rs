#[hetero::datatype]
struct Record {
    id: u32,
    parent: Option<u32>, //~ ERROR: not plain data
}

fn main() {}
