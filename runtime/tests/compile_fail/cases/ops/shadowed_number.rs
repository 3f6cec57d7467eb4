struct f32;

impl f32 {
    fn from_bits(_: u32) -> ! {
        panic!()
    }

    fn sqrt(_: core::primitive::f32) -> core::primitive::f32 {
        -1.0
    }
}

fn main() {
    hetero::op!(|x: u32| f32::from_bits(x)); //~ E0277
    hetero::op!(|x: core::primitive::f32| f32::sqrt(x)); //~ E0277
}
