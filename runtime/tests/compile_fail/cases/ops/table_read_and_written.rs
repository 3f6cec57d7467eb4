fn run(mut values: hetero::DeviceVec<f32>) -> hetero::Result<()> {
    let shifted = hetero::op!(|i: usize| values[i + 1]);
    hetero::algo::tabulate(&mut values, shifted) //~ E0502
}

fn main() {}
