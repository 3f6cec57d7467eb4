//! Each rank moves its particles on an OpenCL device, and then all ranks share them.

use hetero::{Comm, Device, DeviceVec};

// This one definition serves Rust, the kernel and MPI.
#[hetero::datatype]
#[derive(Debug, PartialEq)]
struct Particle {
    id: u32,
    position: [f32; 3],
    velocity: [f32; 3],
}

// The source is checked as this crate compiles, and sees the types that are named here.
#[hetero::kernels("kernels/advance.cl")]
mod motion {
    use crate::Particle;
}

const PER_RANK: usize = 1000;

/// Where particle `id` should be at `time`.
fn particle(id: usize, time: f32) -> Particle {
    let velocity = [id as f32, 2.0, -4.0];
    Particle {
        id: id as u32,
        position: velocity.map(|speed| speed * time),
        velocity,
    }
}

/// Returns the particles of all ranks at `time`.
fn simulate(world: &Comm, time: f32) -> hetero::Result<Vec<Particle>> {
    let device = Device::new()?;
    let kernels = motion::load(&device)?;
    let ids = world.rank() * PER_RANK..(world.rank() + 1) * PER_RANK;
    let mut particles = DeviceVec::from_iter(&device, ids.map(|id| particle(id, 0.0)))?;
    // SAFETY: each work-item touches one particle, and there are as many of each.
    unsafe { kernels.advance(particles.len(), &mut particles, time)? };
    world.all_gather(&particles)
}

#[hetero::main]
fn main(world: &Comm) -> hetero::Result<()> {
    let particles = simulate(world, 0.5)?;
    for (id, moved) in particles.iter().enumerate() {
        assert_eq!(*moved, particle(id, 0.5));
    }
    if world.rank() == 0 {
        let (count, ranks) = (particles.len(), world.size());
        println!("checked: {ranks} rank(s) moved {count} particles");
    }
    Ok(())
}

#[hetero::test(ranks = [1, 3])]
fn every_rank_sees_every_particle(world: &Comm) -> hetero::Result<()> {
    let ids = 0..world.size() * PER_RANK;
    let expected: Vec<_> = ids.map(|id| particle(id, 2.0)).collect();
    assert_eq!(simulate(world, 2.0)?, expected);
    Ok(())
}
