#[hetero::test(processes = 3)] //~ expected `ranks = N`
fn counts(_: &hetero::Comm) {}

fn main() {}
