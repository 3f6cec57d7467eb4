//! Particles that stay on the device, and move to the rank that owns their cell of a ring.

use clap::Parser;
use hetero::{Comm, Device, DeviceVec, Grid, algo, mpi, op, ops::Sum};
use physics::CELLS;

#[hetero::datatype]
struct Motion {
    position: [f32; 3],
    velocity: [f32; 3],
}

#[hetero::datatype]
struct Particle {
    mass: u8,
    motion: Motion,
    id: u64,
}

#[hetero::kernels("kernels/particles.cl", define(CELLS = 4096))]
mod physics {
    use crate::{Motion, Particle};
}

/// Moves particles between ranks, and checks that none is lost or doubled.
#[derive(Parser)]
struct Options {
    /// Particles in all
    #[arg(long, default_value_t = 200_000)]
    count: u64,
    /// Time steps
    #[arg(long, default_value_t = 1000)]
    steps: usize,
}

#[hetero::device_fn]
fn scramble(id: u64) -> u64 {
    let mixed = (id + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93)
}

fn particle(id: u64) -> Particle {
    let [x, u, v, w] = [0, 16, 32, 48].map(|bits| f32::from((scramble(id) >> bits) as u16) / 16.0);
    let velocity = [u, v, w].map(|it| it / 16.0 - 128.0);
    Particle { mass: 1 + id as u8 % 3, motion: Motion { position: [x; 3], velocity }, id }
}

#[hetero::main]
fn main(world: &Comm) -> hetero::Result<()> {
    let (Options { count, steps }, rank, ranks) = (Options::parse(), world.rank(), world.size());
    let owner = |it: &Particle| it.motion.position[0] as usize % CELLS * ranks / CELLS;
    let [first, end] = [rank, rank + 1].map(|it| (it * CELLS).div_ceil(ranks));
    let stays = op!(|it: Particle| (it.motion.position[0] as usize - first) % CELLS < end - first);
    let square = op!(|[u, v, w]: [f32; 3]| u * u + v * v + w * w);
    let kinetic = op!(|it: Particle| it.mass as u64 * square.call(it.motion.velocity) as u64 / 2);

    let device = Device::new()?;
    let kernels = physics::load(&device)?;
    let all = (0..count).map(particle);
    let mut ours = DeviceVec::from_iter(&device, all.filter(|it| owner(it) == rank))?;
    let (mut staying, mut leaving) = (ours.try_clone()?, ours.try_clone()?);
    let mut density = DeviceVec::from_elem(&device, 0, CELLS)?;
    let (mut counts, mut energy) = (density.try_clone()?, 0);
    let (left, right) = ((rank + ranks - 1) % ranks, (rank + 1) % ranks);
    let mut inboxes = [world.recv_init([0], left, 1)?, world.recv_init([0], right, 0)?];
    let mut outboxes = [world.send_init([0], left, 0)?, world.send_init([0], right, 1)?];

    for _ in hetero_examples::progress(rank, steps) {
        algo::fill(&mut counts, 0)?;
        let grid = Grid::new(ours.len().next_multiple_of(256)).group(256);
        // SAFETY: the kernel is told how many particles there are, and each cell has an element.
        unsafe { kernels.advance(grid, ours.len() as u32, &mut ours, &density, &mut counts)? };
        outboxes[0].buffer_mut()[0] = counts.get(first)?;
        outboxes[1].buffer_mut()[0] = counts.get(end - 1)?;
        let halo = (mpi::start_all(&mut inboxes)?, mpi::start_all(&mut outboxes)?);

        staying.resize(ours.len(), particle(0))?;
        leaving.resize(ours.len(), particle(0))?;
        let (stay, leave) = algo::partition_copy(&ours, &mut staying, &mut leaving, stays)?;
        staying.truncate(stay);
        staying.extend(world.route(&leaving.slice(..leave), owner)?)?;
        energy = world.all_reduce(algo::reduce(algo::map(&staying, kinetic), 0, Sum)?, Sum)?;

        halo.0.wait().and(halo.1.wait())?;
        counts.set((first + CELLS - 1) % CELLS, inboxes[0].buffer()[0])?;
        counts.set(end % CELLS, inboxes[1].buffer()[0])?;
        (ours, staying, density, counts) = (staying, ours, counts, density);
    }

    let census = algo::map(&ours, op!(|it: Particle| (1, scramble(it.id))));
    let found = world.all_reduce(algo::reduce(census, (0, 0), Sum)?, Sum)?;
    assert_eq!(found, (count, (0..count).map(scramble).fold(0, u64::wrapping_add)), "ids changed");
    if rank == 0 {
        println!("{count} particles kept their ids, with an energy of {energy}");
    }
    Ok(())
}
