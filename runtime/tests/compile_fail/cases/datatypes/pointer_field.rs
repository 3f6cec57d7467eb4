#[hetero::datatype]
struct Record {
    id: u32,
    next: [*const u8; 2], //~ ERROR: store an index
}

fn main() {}
