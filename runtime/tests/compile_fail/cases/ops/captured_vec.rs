fn main() {
    let (table, names) = (vec![1.0_f32], std::collections::HashMap::<usize, f32>::new());
    hetero::op!(|_: usize| table); //~ ERROR: Vec
    hetero::op!(|i: usize| names[i]); //~ ERROR: an op cannot index
}
