#[hetero::datatype(packed)] //~ takes no arguments
struct Record(u32);

fn main() {}
