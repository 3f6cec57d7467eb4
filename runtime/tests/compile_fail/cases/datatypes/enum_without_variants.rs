#[hetero::datatype]
enum Never {} //~ ERROR: no value to send

fn main() {}
