//@error-in-other-file: does not validate

use hetero::mpi::interop::mpi::datatype::Equivalence;

#[hetero::datatype]
struct Flag(bool);

fn main() {
    Flag::equivalent_datatype();
}
