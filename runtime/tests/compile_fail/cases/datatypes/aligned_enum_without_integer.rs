#[hetero::datatype]
#[repr(align(8))] //~ must name its integer type
enum Side {
    Left,
    Right,
}

fn main() {}
