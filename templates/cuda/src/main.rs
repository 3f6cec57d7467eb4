//! Moves bodies with a CUDA kernel, and finds the farthest with an algorithm.

use hetero::ops::Max;
use hetero::{Device, DeviceVec, Grid, algo, op};

#[hetero::datatype]
struct Body {
    position: f32,
    speed: f32,
}

#[hetero::kernels("kernels/advance.cu")]
mod motion {
    use super::Body;
}

/// How far the farthest body gets from 0 in `dt`, given the speed of each.
fn farthest(device: &Device, speeds: &[f32], dt: f32) -> hetero::Result<f32> {
    let body = |&speed| Body {
        position: 0.0,
        speed,
    };
    let mut bodies = DeviceVec::from_iter(device, speeds.iter().map(body))?;
    // A grid counts threads, in whole blocks.
    let grid = Grid::new(speeds.len().next_multiple_of(256)).group(256);
    // SAFETY: the kernel tests its index against the count, which is the vector's length.
    unsafe { motion::load(device)?.advance(grid, &mut bodies, speeds.len(), dt)? };

    let distances = algo::map(&bodies, op!(|body: Body| body.position.abs()));
    algo::reduce(distances, 0.0, Max)
}

fn main() -> hetero::Result<()> {
    let device = Device::new()?;
    let speeds: Vec<_> = (0..1000_i16).map(f32::from).collect();
    let distance = farthest(&device, &speeds, 0.5)?;
    assert_eq!(distance, 499.5);
    println!("checked: {device} moved a body by {distance}");
    Ok(())
}

#[test]
fn a_body_may_move_backwards() -> hetero::Result<()> {
    assert_eq!(farthest(&Device::new()?, &[1.0, -3.0, 2.0], 2.0)?, 6.0);
    Ok(())
}
