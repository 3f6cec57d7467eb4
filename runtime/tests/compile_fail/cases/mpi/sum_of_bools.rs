#[hetero::main]
fn main(world: &hetero::Comm) -> hetero::Result<()> {
    world.all_reduce(true, hetero::ops::Sum)?; //~ ERROR: cannot combine two `bool`s
    Ok(())
}
