//! The `particles` example on the `mpi` and `opencl3` crates. Arguments: the count, the steps.

use std::error::Error;
use std::ptr::null_mut;
use std::time::Instant;

use mpi::collective::SystemOperation;
use mpi::datatype::{Partition, PartitionMut};
use mpi::request;
use mpi::traits::*;
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, get_all_devices};
use opencl3::kernel::{ExecuteKernel, Kernel};
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE};
use opencl3::program::Program;
use opencl3::types::{CL_BLOCKING, CL_NON_BLOCKING};

const SOURCE: &str =
    concat!(include_str!("twin.cl"), include_str!("../../../kernels/particles.cl"));
const CELLS: usize = 4096;
const GROUP: usize = 256;

#[derive(Clone, Copy, Default, Equivalence)]
#[repr(C)]
struct Motion {
    position: [f32; 3],
    velocity: [f32; 3],
}

#[derive(Clone, Copy, Default, Equivalence)]
#[repr(C)]
struct Particle {
    mass: u8,
    motion: Motion,
    id: u64,
}

fn scramble(id: u64) -> u64 {
    let mixed = (id + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93)
}

fn particle(id: u64) -> Particle {
    let [x, u, v, w] = [0, 16, 32, 48].map(|bits| f32::from((scramble(id) >> bits) as u16) / 16.0);
    let velocity = [u, v, w].map(|it| it / 16.0 - 128.0);
    Particle { mass: 1 + id as u8 % 3, motion: Motion { position: [x; 3], velocity }, id }
}

fn buffer<T>(context: &Context, len: usize) -> opencl3::Result<Buffer<T>> {
    // SAFETY: no host memory is given.
    unsafe { Buffer::create(context, CL_MEM_READ_WRITE, len, null_mut()) }
}

fn route(
    world: &impl Communicator,
    mut ours: Vec<Particle>,
    owner: impl Fn(&Particle) -> usize,
) -> Vec<Particle> {
    let (mut sent, mut received) = (vec![0; world.size() as usize], vec![0; world.size() as usize]);
    ours.sort_by_key(&owner);
    ours.iter().for_each(|it| sent[owner(it)] += 1);
    world.all_to_all_into(&sent, &mut received);
    let starts = |lens: &[i32]| Vec::from_iter((0..lens.len()).map(|it| lens[..it].iter().sum()));
    let mut arrivals = vec![Particle::default(); received.iter().sum::<i32>() as usize];
    world.all_to_all_varcount_into(
        &Partition::new(&ours, &sent[..], starts(&sent)),
        &mut PartitionMut::new(&mut arrivals, &received[..], starts(&received)),
    );
    arrivals
}

fn main() -> Result<(), Box<dyn Error>> {
    let numbers = std::env::args().skip(1).map(|it| it.parse()).collect::<Result<Vec<usize>, _>>();
    let &[count, steps] = &numbers?[..] else { return Err("give a count and the steps".into()) };
    let universe = mpi::initialize().ok_or("MPI has started before")?;
    let world = universe.world();
    let (rank, ranks) = (world.rank() as usize, world.size() as usize);
    let owner = |it: &Particle| it.motion.position[0] as usize % CELLS * ranks / CELLS;
    let [first, end] = [rank, rank + 1].map(|it| (it * CELLS).div_ceil(ranks));
    let [left, right] =
        [ranks - 1, 1].map(|it| world.process_at_rank(((rank + it) % ranks) as i32));

    let context = Context::from_device(&get_all_devices(CL_DEVICE_TYPE_ALL)?[0].into())?;
    let queue = CommandQueue::create_default(&context, 0)?;
    let program = Program::create_and_build_from_source(&context, SOURCE, "")?;
    let advance = Kernel::create(&program, "advance")?;
    let split = Kernel::create(&program, "split")?;
    let add_energy = Kernel::create(&program, "energy")?;
    let mut particles = buffer(&context, count)?;
    let mut staying = buffer(&context, count)?;
    let leaving = buffer(&context, count)?;
    let mut density = buffer(&context, CELLS)?;
    let mut counts = buffer(&context, CELLS)?;
    let mut lens = buffer(&context, 2)?;
    let sums = buffer(&context, GROUP)?;

    let mut ours = Vec::from_iter((0..count as u64).map(particle).filter(|it| owner(it) == rank));
    // SAFETY: both buffers are long enough, and the write waits.
    unsafe {
        queue.enqueue_write_buffer(&mut particles, CL_BLOCKING, 0, &ours, &[])?;
        queue.enqueue_fill_buffer(&mut density, &[0_u32], 0, 4 * CELLS, &[])?;
    }
    let (mut len, mut energy, start) = (ours.len(), 0_u64, Instant::now());
    for _ in 0..steps {
        let (mut edges, mut ghosts, mut parts) = ([[0_u32]; 2], [[0_u32]; 2], [0_u32; 2]);
        // SAFETY: the arguments have the kernels' types, and the last read waits for the others.
        unsafe {
            queue.enqueue_fill_buffer(&mut counts, &[0_u32], 0, 4 * CELLS, &[])?;
            queue.enqueue_fill_buffer(&mut lens, &[0_u32], 0, 8, &[])?;
            ExecuteKernel::new(&advance)
                .set_arg(&(len as u32))
                .set_arg(&particles)
                .set_arg(&density)
                .set_arg(&counts)
                .set_global_work_size(len.next_multiple_of(GROUP))
                .set_local_work_size(GROUP)
                .enqueue_nd_range(&queue)?;
            ExecuteKernel::new(&split)
                .set_arg(&particles)
                .set_arg(&(len as u32))
                .set_arg(&(first as u32))
                .set_arg(&(end as u32))
                .set_arg(&staying)
                .set_arg(&leaving)
                .set_arg(&lens)
                .set_global_work_size(len.next_multiple_of(GROUP))
                .set_local_work_size(GROUP)
                .enqueue_nd_range(&queue)?;
            queue.enqueue_read_buffer(&counts, CL_NON_BLOCKING, 4 * first, &mut edges[0], &[])?;
            queue.enqueue_read_buffer(
                &counts,
                CL_NON_BLOCKING,
                4 * (end - 1),
                &mut edges[1],
                &[],
            )?;
            queue.enqueue_read_buffer(&lens, CL_BLOCKING, 0, &mut parts, &[])?;
        }
        let mut leavers = vec![Particle::default(); parts[1] as usize];
        if !leavers.is_empty() {
            // SAFETY: the kernel wrote that many, and the read waits.
            unsafe { queue.enqueue_read_buffer(&leaving, CL_BLOCKING, 0, &mut leavers, &[])? };
        }
        // The crate has no persistent requests.
        let arrivals = request::scope(|scope| {
            let [from_left, from_right] = &mut ghosts;
            let halo = [
                left.immediate_receive_into_with_tag(scope, from_left, 1),
                right.immediate_receive_into_with_tag(scope, from_right, 0),
                left.immediate_send_with_tag(scope, &edges[0], 0),
                right.immediate_send_with_tag(scope, &edges[1], 1),
            ];
            let arrivals = route(&world, leavers, owner);
            halo.into_iter().for_each(|it| it.wait_without_status());
            arrivals
        });
        len = parts[0] as usize + arrivals.len();
        let mut energies = [0_u64; GROUP];
        // SAFETY: `staying` has room for every particle, and the read waits for the writes.
        unsafe {
            if !arrivals.is_empty() {
                let at = parts[0] as usize * size_of::<Particle>();
                queue.enqueue_write_buffer(&mut staying, CL_NON_BLOCKING, at, &arrivals, &[])?;
            }
            for (cell, ghost) in [first + CELLS - 1, end].iter().zip(&ghosts) {
                let at = 4 * (cell % CELLS);
                queue.enqueue_write_buffer(&mut counts, CL_NON_BLOCKING, at, ghost, &[])?;
            }
            ExecuteKernel::new(&add_energy)
                .set_arg(&staying)
                .set_arg(&(len as u32))
                .set_arg(&sums)
                .set_global_work_size(GROUP)
                .set_local_work_size(1)
                .enqueue_nd_range(&queue)?;
            queue.enqueue_read_buffer(&sums, CL_BLOCKING, 0, &mut energies, &[])?;
        }
        world.all_reduce_into(&energies.iter().sum::<u64>(), &mut energy, SystemOperation::sum());
        (particles, staying, density, counts) = (staying, particles, counts, density);
    }
    let seconds = start.elapsed().as_secs_f64();

    ours.resize(len, Particle::default());
    // SAFETY: the buffer holds `len` particles, and the read waits.
    unsafe { queue.enqueue_read_buffer(&particles, CL_BLOCKING, 0, &mut ours, &[])? };
    let census = [len as u64, ours.iter().map(|it| scramble(it.id)).fold(0, u64::wrapping_add)];
    let mut found = [0; 2];
    world.all_reduce_into(&census, &mut found, SystemOperation::sum());
    assert_eq!(found, [count as u64, (0..count as u64).map(scramble).fold(0, u64::wrapping_add)]);
    if rank == 0 {
        eprintln!("{steps} steps took {seconds:.4} s");
        println!("{count} particles kept their ids, with an energy of {energy}");
    }
    Ok(())
}
