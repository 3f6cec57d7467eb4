fn main() {
    hetero::op!(1 + 2); //~ expected a closure
}
