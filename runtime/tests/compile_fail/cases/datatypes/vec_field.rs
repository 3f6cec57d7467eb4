#[hetero::datatype]
struct Record { //~ E0204
    id: u32,
    samples: Vec<f64>, //~ ERROR: use an array
}

fn main() {}
