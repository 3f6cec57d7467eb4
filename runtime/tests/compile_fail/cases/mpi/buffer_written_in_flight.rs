#[hetero::main]
fn main(world: &hetero::Comm) -> hetero::Result<()> {
    let mut outbox = world.send_init([0_u8], 0, 0)?;
    let sending = hetero::mpi::start_all([&mut outbox])?;
    outbox.buffer_mut()[0] = 1; //~ E0499
    sending.wait()?;
    Ok(())
}
