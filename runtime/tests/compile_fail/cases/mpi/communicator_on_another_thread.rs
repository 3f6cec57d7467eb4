#[hetero::main]
fn main(world: &hetero::Comm) -> hetero::Result<()> {
    std::thread::scope(|scope| {
        scope.spawn(|| world.barrier()); //~ E0277
    });
    Ok(())
}
