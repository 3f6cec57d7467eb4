use hetero::random::Random;

fn main() {
    let mut shared = Random::new(1, 2);
    hetero::op!(|_: usize| shared.f32()); //~ ERROR: cannot change its receiver
    hetero::op!(|own: Random| own.f32()); //~ ERROR: cannot change its receiver
}
