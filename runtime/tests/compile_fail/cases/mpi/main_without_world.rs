#[hetero::main]
fn main() {} //~ must take one parameter
