#[hetero::datatype]
struct Pair(u8, f64);

fn run(pairs: &mut hetero::DeviceVec<Pair>) -> hetero::Result<()> {
    hetero::algo::sort(pairs) //~ ERROR: impl hetero::ops::Comparable for Pair
}

fn main() {}
