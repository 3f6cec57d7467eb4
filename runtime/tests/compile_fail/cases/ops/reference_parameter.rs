fn main() {
    hetero::op!(|x: &f32| 1); //~ ERROR: not references
}
