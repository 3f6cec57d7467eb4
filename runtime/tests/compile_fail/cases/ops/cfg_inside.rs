fn main() {
    hetero::op!(|x: u32| [x, #[cfg(any())] x]); //~ ERROR: must be on a statement
    hetero::op!(|x: u32| { #[cfg_attr(all(), cfg(any()))] {} x }); //~ ERROR: must be outside
}
