fn run(mut values: hetero::DeviceVec<f32>) -> hetero::Result<()> {
    hetero::algo::copy(hetero::algo::reversed(&values), &mut values) //~ E0502
}

fn main() {}
