#[hetero::datatype(packed)] //~ ERROR: takes no arguments
struct Record(u32);

fn main() {}
