fn main() {
    hetero::op!(|x: u32, mut n: u32| match x {
        0..=5 | 3..=9 if { n += 1; false } => n, //~ ERROR: may run several times
        10 | 11 if { let mut own = n; own += 1; own > 2 } => n,
        12 if { n += 1; false } => n,
        _ => n,
    });
}
