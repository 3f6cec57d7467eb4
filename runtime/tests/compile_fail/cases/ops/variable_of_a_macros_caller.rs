macro_rules! plus {
    ($other:expr) => {
        hetero::op!(|x: i32| x + $other)
    };
}

fn main() {
    let x = 1;
    plus!(x); //~ E0308
}
