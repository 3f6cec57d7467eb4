#[hetero::main]
fn main(world: &hetero::Comm) -> hetero::Result<()> {
    let mut inbox = world.recv_init([0_u8], 0, 0)?;
    let receiving = inbox.start()?;
    let _ = inbox.buffer(); //~ E0502
    receiving.wait()?;
    Ok(())
}
