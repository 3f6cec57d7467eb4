trait Mine: Sized {
    fn signum(self) -> u32 {
        7
    }

    fn is_power_of_two(self) -> bool {
        true
    }

    fn len(&self) -> usize {
        7
    }
}

impl<T> Mine for T {}

trait Backwards: Sized {
    fn total_cmp(self, _: &Self) -> std::cmp::Ordering {
        std::cmp::Ordering::Less
    }
}

impl Backwards for f32 {}

fn main() {
    hetero::op!(|x: u32| x.signum()); //~ ERROR: cannot call this function of `u32`
    hetero::op!(|x: i32| x.is_power_of_two()); //~ ERROR: cannot call this function of `i32`
    hetero::op!(|x: [u8; 2]| x.len()); //~ E0308
    hetero::op!(|x: f32| x.total_cmp(&x).is_lt()); //~ E0034
    hetero::op!(|x: [u8; 2]| for _ in x.rev() {}); //~ ERROR: only for a range
}
