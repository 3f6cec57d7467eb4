fn main() {
    hetero::op!(|x: f32| {
        println!("{x}"); //~ ERROR: an op has no macros but
        x
    });
}
