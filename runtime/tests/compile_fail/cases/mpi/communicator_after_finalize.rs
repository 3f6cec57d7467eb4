fn main() {
    let mut kept = None;
    hetero::mpi::run(|world| kept = world.duplicate().ok()); //~ E0521
}
