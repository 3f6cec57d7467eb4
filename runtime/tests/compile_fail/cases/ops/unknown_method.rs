fn main() {
    hetero::op!(|x: u32| {
        x.checked_add(1) //~ ERROR: device_methods
    });
}
