#[hetero::main]
fn main() {} //~ ERROR: must take one parameter
