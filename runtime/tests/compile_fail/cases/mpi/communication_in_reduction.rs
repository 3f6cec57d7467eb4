#[hetero::main]
fn main(world: &hetero::Comm) -> hetero::Result<()> {
    world.all_reduce(1, |a: i32, b: i32| world.barrier().map_or(a, |()| b))?; //~ E0277
    Ok(())
}
