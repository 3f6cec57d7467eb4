#[hetero::datatype]
struct Inner {
    mass: f32,
}

#[hetero::datatype]
struct Outer(Inner);

impl std::ops::Deref for Outer {
    type Target = Inner;

    fn deref(&self) -> &Inner {
        &self.0
    }
}

fn main() {
    hetero::op!(|it: Outer| it.mass); //~ ERROR: an_op_cannot_reach_a_field_through_deref
    hetero::op!(|it: [(u8, Outer); 2]| it[1].1.mass); //~ ERROR: an_op_cannot_reach_a_field_through_deref
}
