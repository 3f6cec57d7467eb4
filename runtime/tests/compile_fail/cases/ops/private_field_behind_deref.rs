mod library {
    #[hetero::datatype]
    pub struct Long {
        pub cells: [u64; 1000],
    }

    #[hetero::datatype]
    pub struct Short {
        cells: [u64; 1],
    }

    impl std::ops::Deref for Short {
        type Target = Long;

        fn deref(&self) -> &Long {
            &Long { cells: [0; 1000] }
        }
    }
}

trait Diverging: Sized {
    fn len(self) -> ! {
        panic!()
    }
}

impl Diverging for [u8; 1] {}

fn main() {
    hetero::op!(|it: library::Short| { [0_u8].len(); it.cells[999] }); //~ ERROR: an_op_cannot_reach_a_field_through_deref
    hetero::op!(|it: library::Short| it.cells[999]); //~ ERROR: an_op_cannot_reach_a_field_through_deref
}
