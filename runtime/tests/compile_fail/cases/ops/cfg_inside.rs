macro_rules! under {
    ($condition:meta) => {
        hetero::op!(|x: u32| { #[$condition] {} x }) //~ ERROR: must be outside
    };
}

fn main() {
    under!(cfg(any()));
    hetero::op!(|x: u32| { #[r#cfg(any())] {} x }); //~ ERROR: must be outside
}
