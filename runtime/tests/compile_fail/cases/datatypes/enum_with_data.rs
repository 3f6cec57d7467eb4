#[hetero::datatype]
enum Event {
    Stop,
    Move(f64), //~ ERROR: use a struct of a field-less enum and the data
}

fn main() {}
