#[hetero::main]
fn main(world: &hetero::Comm) -> hetero::Result<()> {
    world.send(&1.5_f64, 0, 0)?; //~ ERROR: `_value` form
    Ok(())
}
