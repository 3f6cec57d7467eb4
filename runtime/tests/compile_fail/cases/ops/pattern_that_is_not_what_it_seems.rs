const limit: u32 = 3;

#[hetero::datatype]
struct unit;

fn main() {
    let Three = 3;
    hetero::op!(|x: u32| match x { Three => 1, _ => 0 }); //~ E0435
    hetero::op!(|x: u32| match x { limit => 1, _ => 0 }); //~ E0308
    hetero::op!(|x: unit| match x { unit => 1 }); //~ E0308
}
