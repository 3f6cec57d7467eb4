//! `streams`, with its kernel in CUDA C++.

use hetero::{Device, DeviceVec, algo};

#[hetero::kernels("kernels/amplify.cu")]
mod amplifier {}

fn main() -> hetero::Result<()> {
    let device = Device::select("cuda")?;
    let gain = 2 + std::env::args().count() as i32;
    let kernels = amplifier::load_with(&device, [("GAIN", gain)])?;

    let uploads = device.stream()?;
    let mut input = DeviceVec::from_elem(&uploads, 0, 1 << 20)?;
    let mut output = DeviceVec::from_elem(&device, 0, 1 << 20)?;
    for batch in 1..=8 {
        algo::fill(&mut input, batch)?;
        // SAFETY: there is one work-item for each element of both vectors.
        let time = device.time(|| unsafe { kernels.amplify(input.len(), &input, &mut output) })?;
        assert!(!time.is_zero());
        assert_eq!(algo::count(&output, gain * batch)?, 1 << 20);
    }
    println!("groups of up to {} work-items", device.info().max_group_size);
    Ok(())
}
