#[hetero::main]
fn main(world: &hetero::Comm) -> hetero::Result<()> {
    let request = world.irecv([0_u8], 0, 0)?;
    std::thread::scope(|scope| {
        scope.spawn(move || request.wait()); //~ E0277
    });
    Ok(())
}
