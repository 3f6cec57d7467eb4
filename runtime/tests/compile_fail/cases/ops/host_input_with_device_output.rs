fn run(input: &[f32], output: &mut hetero::DeviceVec<f32>) -> hetero::Result<()> {
    hetero::algo::inclusive_scan(input, output, hetero::ops::Sum) //~ ERROR: `algo::copy` moves data
}

fn main() {}
