#[hetero::test(processes = 3)] //~ ERROR: expected `ranks = N`
fn counts(_: &hetero::Comm) {}

fn main() {}
