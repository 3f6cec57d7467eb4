fn main() {
    let table = vec![1.0_f32];
    hetero::op!(|i: usize| table[i]); //~ ERROR: Vec
}
