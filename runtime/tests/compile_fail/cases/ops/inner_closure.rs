fn main() {
    hetero::op!(|x: f32| {
        let twice = |it: f32| it + it; //~ ERROR: an op has no closures
        x
    });
}
