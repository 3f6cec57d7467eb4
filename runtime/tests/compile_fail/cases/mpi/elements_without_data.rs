#[hetero::main]
fn main(world: &hetero::Comm) -> hetero::Result<()> {
    world.send(&[(); 3], 0, 0)?; //~? elements with no data
    Ok(())
}
