#[derive(Clone, Copy)]
struct Motion(f32);

#[hetero::datatype]
struct Particle {
    motion: Motion, //~ ERROR: put `#[hetero::datatype]` on
}

fn main() {}
