//! Pipes in helper functions, macros and included files, and sources that cannot be lowered.

use hetero::{Device, DeviceVec, ErrorKind, Pipe, Result};

#[hetero::kernels("tests/pipes/lowering.cl")]
mod source {}

#[test]
fn pipes_pass_through_functions_macros_and_includes() -> Result<()> {
    let device = Device::new()?;
    let (kernels, mut pipe) = (source::load(&device)?, Pipe::new(&device, 9)?);
    let (mut from, mut to) =
        (DeviceVec::from_iter(&device, 5..9)?, DeviceVec::from_elem(&device, 0, 10)?);
    unsafe { kernels.produce(1, pipe.writer(), &mut from)? };
    unsafe { kernels.consume(1, pipe.reader(), &mut to.slice_mut(1..))? };
    assert_eq!(to.to_vec()?, [0, 1, 20, 3, 4, 5, 6, 7, 8, 9]);

    unsafe { kernels.portable(1, pipe.writer())? };
    unsafe { kernels.caller(1, pipe.reader(), &mut to)? };
    assert_eq!(to.get(1)?, -11);

    let mut entries = Pipe::new(&device, 9)?;
    let mut collected = DeviceVec::from_elem(&device, source::Entry::default(), 9)?;
    unsafe {
        kernels.produce(1, pipe.writer(), &mut from)?;
        kernels.relay(1, pipe.reader(), entries.writer())?;
        kernels.collect(1, entries.reader(), &mut collected)?;
    }
    let entry = |key| source::Entry { key, weight: key as f32 / 2.0 };
    assert_eq!(collected.to_vec()?, Vec::from_iter((1..=9).map(entry)));
    Ok(())
}

#[hetero::kernels(source = "global int target = 5;
    global int *global address = &target;
    kernel void send(write_only pipe int out) { write_pipe(out, address); }
    kernel void receive(read_only pipe int in, global int *value) { read_pipe(in, value); }
")]
mod address {}

#[test]
fn what_cannot_be_lowered_names_its_line_and_still_runs_natively() -> Result<()> {
    let device = Device::new()?;
    if !device.info().native_pipes {
        let error = address::load(&device).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unavailable);
        assert!(error.to_string().contains("<source>:2:24: an initial value"), "{error}");
        return Ok(());
    }
    let (kernels, mut pipe) = (address::load(&device)?, Pipe::new(&device, 1)?);
    let mut value = DeviceVec::from_elem(&device, 0, 1)?;
    unsafe { kernels.send(1, pipe.writer())? };
    unsafe { kernels.receive(1, pipe.reader(), &mut value)? };
    assert_eq!(value.get(0)?, 5);
    Ok(())
}

// No driver has the pair of versions that clang is given.
#[hetero::kernels(source = "global int
        total = 1 +
        2;
    kernel void faulty(write_only pipe
                       int out) {
        write_pipe(out,
                   &total);
    #if __OPENCL_VERSION__ != 300 || __OPENCL_C_VERSION__ != 200
    #error only the driver sees this
    #endif
    }
")]
mod faulty {}

#[test]
fn the_drivers_messages_keep_the_line_numbers() -> Result<()> {
    let error = faulty::load(&Device::new()?).unwrap_err();
    assert!(
        error.kind() == ErrorKind::Build && error.to_string().contains("<source>:9:"),
        "{error}"
    );
    Ok(())
}
