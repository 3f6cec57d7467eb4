use hetero::mpi::interop::{adopt, mpi};

fn main() {
    let universe = mpi::initialize().unwrap();
    let world = universe.world();
    let adopted = adopt(&universe, &world).unwrap();
    drop(universe); //~ E0505
    adopted.barrier().unwrap();
}
