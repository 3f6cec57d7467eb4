#[hetero::datatype]
struct Area(f32);

impl Area {
    fn sqrt(self) -> f32 {
        self.0.sqrt()
    }
}

fn main() {
    hetero::op!(|it: Area| it.sqrt()); //~ ERROR: device_fn
}
