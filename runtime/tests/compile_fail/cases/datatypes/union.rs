#[hetero::datatype]
union Bits { //~ ERROR: a union cannot be a datatype
    integer: u32,
    float: f32,
}

fn main() {}
