#[hetero::datatype]
enum Never {} //~ no value to send

fn main() {}
