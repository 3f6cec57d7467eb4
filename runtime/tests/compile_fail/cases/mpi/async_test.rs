#[hetero::test]
async fn waits(_: &hetero::Comm) {} //~ ERROR: cannot be `async`

fn main() {}
