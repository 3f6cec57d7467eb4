fn main() {
    hetero::op!(|x: f32| {
        println!("{x}"); //~ ERROR: a macro cannot run on a device
        x
    });
}
