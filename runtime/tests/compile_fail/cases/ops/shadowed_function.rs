#[hetero::device_fn]
fn scale(x: f32) -> f32 {
    2.0 * x
}

#[hetero::datatype]
struct Pair(f32, f32);

mod u64 {
    pub fn from(_: u32) -> u64 {
        7
    }
}

fn by_a_closure() {
    let scale = |x: f32| 3.0 * x;
    hetero::op!(|x: f32| scale(x)); //~ ERROR: ShadowedDeviceFunction
}

fn main() {
    fn scale(x: f32) -> f32 {
        3.0 * x
    }
    fn Pair(x: f32, y: f32) -> Pair {
        self::Pair(y, x)
    }
    hetero::op!(|x: f32| scale(x)); //~ ERROR: ShadowedDeviceFunction
    hetero::op!(|x: f32| Pair(x, 0.0)); //~ E0532
    hetero::op!(|x: u32| u64::from(x)); //~ E0308
}
