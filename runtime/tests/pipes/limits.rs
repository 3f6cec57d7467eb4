//! Pipes that cannot be made or used.

use hetero::{Device, DeviceVec, ErrorKind, Pipe, Result};

#[hetero::kernels(source = "
    #define EACH(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7) f(8) f(9) f(10) f(11) f(12) f(13) f(14) f(15)
    #define WRITER(n) , write_only pipe int p##n
    #define READER(n) , read_only pipe int p##n
    #define WRITE(n) write_pipe(p##n, &values[n]);
    #define READ(n) read_pipe(p##n, &values[15 - n]);
    kernel void scatter(global const int *values EACH(WRITER)) { EACH(WRITE) }
    kernel void gather(global int *values EACH(READER)) { EACH(READ) }
    kernel void put(write_only pipe int only) { int one = 1; write_pipe(only, &one); }
")]
mod sixteen {}

#[test]
fn a_kernel_takes_sixteen_pipes() -> Result<()> {
    let device = Device::new()?;
    let (kernels, mut values) = (sixteen::load(&device)?, DeviceVec::from_iter(&device, 0..16)?);
    let mut pipes = [1; 16].map(|capacity| Pipe::new(&device, capacity).unwrap());
    let [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p] = pipes.each_mut().map(Pipe::writer);
    unsafe { kernels.scatter(1, &values, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)? };
    let [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p] = pipes.each_mut().map(Pipe::reader);
    unsafe { kernels.gather(1, &mut values, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)? };
    assert_eq!(values.to_vec()?, Vec::from_iter((0..16).rev()));
    Ok(())
}

#[test]
fn impossible_pipes_are_errors_with_the_limit() -> Result<()> {
    let device = Device::new()?;
    for (error, words) in [
        (Pipe::<u8>::new(&device, 0).unwrap_err(), "from 1 to 1073741824 packets, but 0"),
        (Pipe::<u8>::new(&device, usize::MAX).unwrap_err(), "from 1 to 1073741824 packets"),
        (Pipe::<[u8; 1 << 20]>::new(&device, 1).unwrap_err(), "1048576 bytes, but a packet on"),
        (Pipe::<[u8; 0]>::new(&device, 1).unwrap_err(), "takes from 1 to"),
        (Pipe::<[u8; 1024]>::new(&device, 1 << 30).unwrap_err(), "allocates at most"),
    ] {
        assert!(error.kind() == ErrorKind::Length && error.to_string().contains(words), "{error}");
    }
    Ok(())
}

#[test]
fn a_pipe_of_another_device_is_refused() -> Result<()> {
    let (kernels, mut pipe) = (sixteen::load(&Device::new()?)?, Pipe::new(&Device::new()?, 1)?);
    let error = unsafe { kernels.put(1, pipe.writer()) }.unwrap_err().to_string();
    assert!(error.contains("`only`") && error.contains("another `Device`"), "{error}");
    Ok(())
}
