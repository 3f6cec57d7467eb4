#[hetero::datatype]
#[repr(align(8))] //~ ERROR: must name its integer type
enum Side {
    Left,
    Right,
}

fn main() {}
