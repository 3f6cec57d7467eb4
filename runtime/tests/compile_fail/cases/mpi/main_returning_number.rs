#[hetero::main]
fn main(_: &hetero::Comm) -> i32 { //~ a rank must return
    0
}
