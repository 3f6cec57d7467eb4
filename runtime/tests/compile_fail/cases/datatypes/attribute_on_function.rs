#[hetero::datatype]
fn record() {} //~ ERROR: expected a struct or an enum

fn main() {}
