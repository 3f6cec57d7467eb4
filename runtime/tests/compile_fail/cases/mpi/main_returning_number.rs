#[hetero::main]
fn main(_: &hetero::Comm) -> i32 { //~ ERROR: a rank must return
    0
}
