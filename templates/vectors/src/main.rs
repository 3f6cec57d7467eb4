//! Finds the most energetic bodies on an OpenCL device, with no OpenCL C and no `unsafe`.

use hetero::ops::Sum;
use hetero::{Device, DeviceVec, algo, op};

#[hetero::datatype]
struct Body {
    mass: f32,
    speed: f32,
}

/// The energies that are above the mean, from the least to the greatest.
fn above_the_mean(device: &Device, bodies: &[Body]) -> hetero::Result<Vec<f32>> {
    let bodies = DeviceVec::from_slice(device, bodies)?;
    // `op!` makes device code of a Rust closure. `map` is lazy, so it stores nothing.
    let energy = op!(|body: Body| 0.5 * body.mass * body.speed * body.speed);
    let mean = algo::reduce(algo::map(&bodies, energy), 0.0, Sum)? / bodies.len() as f32;

    let mut high = DeviceVec::from_elem(device, 0.0, bodies.len())?;
    let is_high = op!(|energy: f32| energy > mean);
    let count = algo::copy_if(algo::map(&bodies, energy), &mut high, is_high)?;
    high.truncate(count);
    algo::sort(&mut high)?;
    high.to_vec()
}

fn main() -> hetero::Result<()> {
    let device = Device::new()?;
    let body = |index: u16| Body {
        mass: 2.0,
        speed: f32::from(index % 10),
    };
    let bodies: Vec<_> = (0..10_000).map(body).collect();
    let high = above_the_mean(&device, &bodies)?;
    assert_eq!(
        high,
        [[36.0; 1000], [49.0; 1000], [64.0; 1000], [81.0; 1000]].concat()
    );
    println!("checked: {device} sorted {} high energies", high.len());
    Ok(())
}

#[test]
fn slow_and_light_bodies_are_left_out() -> hetero::Result<()> {
    let bodies = [(2.0, 4.0), (8.0, 0.5), (6.0, 2.0), (0.5, 2.0)];
    let bodies = bodies.map(|(mass, speed)| Body { mass, speed });
    assert_eq!(above_the_mean(&Device::new()?, &bodies)?, [12.0, 16.0]);
    Ok(())
}
