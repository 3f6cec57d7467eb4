use hetero::vector::Float4;

fn main() {
    hetero::op!(|it: Float4| it[0]); //~ E0308
    hetero::op!(|it: Float4| it.len()); //~ E0308
}
