#[hetero::main]
fn main(world: &hetero::Comm) -> hetero::Result<()> {
    let request = world.isend([0_u8], 0, 0)?;
    request.wait()?;
    request.wait()?; //~ E0382
    Ok(())
}
