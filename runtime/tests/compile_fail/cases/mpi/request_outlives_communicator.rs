#[hetero::main]
fn main(world: &hetero::Comm) -> hetero::Result<()> {
    let copy = world.duplicate()?;
    let request = copy.irecv([0_u8], 0, 0)?;
    drop(copy); //~ E0505
    request.wait()?;
    Ok(())
}
