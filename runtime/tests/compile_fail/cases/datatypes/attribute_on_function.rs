#[hetero::datatype]
fn record() {} //~ expected a struct or an enum

fn main() {}
