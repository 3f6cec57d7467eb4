fn run(values: &mut hetero::DeviceVec<f32>) -> hetero::Result<()> {
    hetero::algo::for_each(values, |it: f32| it * 2.0) //~ ERROR: wrap a closure in `hetero::op!(...)`
}

fn main() {}
