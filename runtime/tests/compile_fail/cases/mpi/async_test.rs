#[hetero::test]
async fn waits(_: &hetero::Comm) {} //~ cannot be `async`

fn main() {}
