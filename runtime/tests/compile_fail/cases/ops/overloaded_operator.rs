#[hetero::datatype]
struct Metres(f32);

impl std::ops::Add for Metres {
    type Output = Self;

    fn add(self, _: Self) -> Self {
        self
    }
}

fn main() {
    hetero::op!(|a: Metres, b: Metres| a + b); //~ ERROR: device_fn
}
