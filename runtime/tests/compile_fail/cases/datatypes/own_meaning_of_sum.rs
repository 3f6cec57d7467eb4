#[hetero::datatype]
struct Angle(f64);

impl hetero::ops::Reduction<Angle> for hetero::ops::Sum { //~ E0046
    fn combine(&self, left: Angle, right: Angle) -> Angle {
        Angle((left.0 + right.0) % 360.0)
    }
}

fn main() {}
