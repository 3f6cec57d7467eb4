fn run(left: &[f32], right: &hetero::DeviceVec<f32>) -> hetero::Result<usize> {
    let less = hetero::op!(|a: f32, b: f32| a < b);
    hetero::algo::count_if((left, right), less) //~ ERROR: `algo::copy` moves data
}

fn main() {}
