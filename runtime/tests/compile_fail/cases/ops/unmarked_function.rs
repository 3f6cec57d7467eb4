fn square(x: f32) -> f32 {
    x * x
}

fn main() {
    hetero::op!(|x: f32| square(x)); //~ ERROR: /square.*is not marked `#\[hetero::device_fn\]`/
}
