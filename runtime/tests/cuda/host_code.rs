//! Sources that hold a host's program too.

use hetero::DeviceVec;

use crate::support::on_cuda;

#[hetero::kernels("tests/cuda/kernels/program.cu", skip(sample))]
mod program {}

#[test]
fn the_kernels_of_a_whole_program_bind_and_run() {
    on_cuda(|device| {
        let mut values = DeviceVec::from_slice(device, &[0.0, 1.0, 2.0])?;
        let kernels = program::load(device)?;
        // SAFETY: each kernel keeps below the length.
        unsafe {
            kernels.transform(32, &mut values, 2)?;
            kernels.raise(3, &mut values)?;
            kernels.lower(1, &mut values)?;
        }
        assert_eq!(values.to_vec()?, [1022.0, 1052.0, 12.0]);
        Ok(())
    });
}
