//@check-pass

#![no_implicit_prelude]
#![forbid(unsafe_code)]

extern crate toolkit as hetero;

// Names that generated code might count on, with other meanings.
mod core {}
mod std {}
struct Copy;
struct Option;
struct Some;
struct Layout;
struct i128;
struct u8(::core::primitive::u8);
macro_rules! concat {
    () => {};
}

#[hetero::datatype]
#[repr(u8)]
enum Phase {
    Solid,
    Liquid,
}

#[hetero::datatype]
enum Side {
    Left,
    Right,
}

#[hetero::datatype]
struct Cell<T, const N: usize> {
    phase: Phase,
    sides: [(Side, T); N],
}

#[derive(::core::clone::Clone, ::core::marker::Copy, hetero::Datatype)]
struct Plain(f64, u16);

#[hetero::device_fn]
fn spread(plain: Plain, steps: [u16; 3]) -> f64 {
    let mut total = plain.0.sqrt();
    for at in 0..steps.len() {
        total += (steps[at] / plain.1) as f64;
    }
    total
}

#[hetero::main]
fn main(world: &hetero::Comm) -> hetero::Result<()> {
    let cell = Cell { phase: Phase::Solid, sides: [(Side::Left, Plain(1.0, 2))] };
    hetero::op!(|x: f64| spread(Plain(x, cell.sides[0].1.1), [1; 3]));
    world.send_value(cell, 0, 0)
}
