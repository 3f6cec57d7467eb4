#[hetero::datatype]
struct Row([f32; 2]);

impl std::ops::Deref for Row {
    type Target = [f32; 2];

    fn deref(&self) -> &[f32; 2] {
        &self.0
    }
}

fn main() {
    hetero::op!(|it: Row| it[0]); //~ ERROR: an op cannot index
    hetero::op!(|it: Row| it.len()); //~ ERROR: an op cannot index
}
