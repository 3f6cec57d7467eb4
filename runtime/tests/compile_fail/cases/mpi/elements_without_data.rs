//@error-in-other-file: elements with no data

#[hetero::main]
fn main(world: &hetero::Comm) -> hetero::Result<()> {
    world.send(&[(); 3], 0, 0)?;
    Ok(())
}
