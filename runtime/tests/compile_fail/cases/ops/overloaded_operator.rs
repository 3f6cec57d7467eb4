#[hetero::datatype]
struct Metres(f32);

impl std::ops::Add for Metres {
    type Output = Self;

    fn add(self, _: Self) -> Self {
        self
    }
}

impl std::ops::Neg for Metres {
    type Output = usize;

    fn neg(self) -> usize {
        0
    }
}

fn main() {
    hetero::op!(|a: [u8; 2]| a[-const { Metres(0.0) }]); //~ ERROR: an op has
    hetero::op!(|a: Metres, b: Metres| a + b); //~ ERROR: device_fn
}
