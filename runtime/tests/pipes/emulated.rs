//! What holds only for emulated pipes, which these tests force.

use hetero::{Device, DeviceVec, Pipe};

use crate::drivers::within;

#[hetero::kernels(
    options = "-cl-std=CL2.0",
    source = "
    #define COUNT_IF_VALID(p, id) get_pipe_max_packets(p) * is_valid_reserve_id(id)
    #if defined(__opencl_c_pipes)
    kernel void ask(write_only pipe uint p, global int *answers) {
        answers[0] = is_valid_reserve_id(CLK_NULL_RESERVE_ID);
        answers[1] = COUNT_IF_VALID(p, CLK_NULL_RESERVE_ID);
        answers[2] = COUNT_IF_VALID(p, reserve_write_pipe(p, 1));
    }
    #endif
"
)]
mod null {}

#[test]
fn the_null_reservation_is_not_valid() {
    // Intel's compiler crashes on the native one.
    within(Some(vec![("HETERO_PIPES", "emulated".into())]), || {
        let device = Device::new()?;
        let (mut pipe, mut answers) =
            (Pipe::new(&device, 5)?, DeviceVec::from_elem(&device, 7, 3)?);
        unsafe { null::load(&device)?.ask(1, pipe.writer(), &mut answers)? };
        assert_eq!(answers.to_vec()?, [0, 0, 5]);
        Ok(())
    });
}

// No driver has the pair of versions that clang is given.
#[hetero::kernels(source = "
    #if __OPENCL_VERSION__ == 300 && __OPENCL_C_VERSION__ == 200
    #define STEP 1
    #else
    #define STEP 2
    #endif
    #define SEND(out) write_pipe(out, &(int){STEP})
    kernel void send(write_only pipe int out) { SEND(out); }
")]
mod expanded {}

#[hetero::kernels(source = "
    const int STEP = __OPENCL_VERSION__ == 300 && __OPENCL_C_VERSION__ == 200 ? 1 : 2;
    kernel void send(write_only pipe int out) { write_pipe(out, &(int){STEP}); }
")]
mod folded {}

#[test]
fn what_clang_worked_out_never_replaces_the_devices_own_value() {
    within(Some(vec![("HETERO_PIPES", "emulated".into())]), || {
        let device = Device::new()?;
        for (error, words) in [
            (expanded::load(&device).unwrap_err(), ["<source>:5:", "`STEP` must be the same"]),
            (folded::load(&device).unwrap_err(), ["<source>:2:", "STEP_is_the_same"]),
        ] {
            assert!(words.iter().all(|it| error.to_string().contains(it)), "{error}");
        }
        Ok(())
    });
}
