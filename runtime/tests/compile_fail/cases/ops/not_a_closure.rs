fn main() {
    hetero::op!(1 + 2); //~ ERROR: expected a closure
}
