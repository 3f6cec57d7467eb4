#[hetero::datatype]
struct Record { //~ E0204
    id: u32,
    samples: Vec<f64>, //~ use an array
}

fn main() {}
