//! Programs with planted delays. Each prints the seconds that it has lost, by its own clock.

use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use hetero::mpi::{start_all, wait_all};
use hetero::ops::Sum;
use hetero::{Comm, Device, DeviceVec};

const DELAY: Duration = Duration::from_millis(200);

#[hetero::kernels(source = "
    kernel void quick(global uint *x) { *x += 1; }
    kernel void slow(global uint *x, uint rounds) { while (rounds--) *x = (*x ^ *x >> 7) * 0x9e3779b9; }
")]
mod work {}

fn seconds(work: impl FnOnce() -> hetero::Result<()>) -> hetero::Result<f64> {
    let start = Instant::now();
    work().map(|()| start.elapsed().as_secs_f64())
}

pub fn plant(world: &Comm, delay: &str) -> hetero::Result<f64> {
    // The ranks of this one are in the opposite order.
    let turned = world.split_ordered(0, -(world.rank() as i32))?;
    let (rank, mut lost) = (world.rank(), 0.0);
    match delay {
        "sender" if rank == 2 => {
            sleep(3 * DELAY);
            turned.send(&[1.5_f64; 100], 2, 7)?; // late send
        }
        "sender" if rank == 0 => lost = seconds(|| turned.recv::<f64>(0, 7).map(drop))?, // early receive
        "sender" => sleep(3 * DELAY),
        "requests" => {
            sleep(DELAY * rank as u32);
            let mut all = Vec::new();
            for other in (0..world.size()).filter(|&other| other != rank) {
                all.push(world.irecv(vec![0_u8; 10], other, 0)?);
                world.send(&[1_u8; 10], other, 0)?;
            }
            lost = seconds(|| wait_all(all).map(drop))?; // requests
        }
        "rounds" => {
            let mut inbox = world.recv_init(vec![0_u8; 10], 1 - rank, 0)?;
            let mut outbox = world.send_init(vec![1_u8; 10], 1 - rank, 0)?;
            (0..3).try_for_each(|_| start_all((&mut inbox, &mut outbox))?.wait())?;
        }
        "halo" => {
            let block = world.cartesian([true; 2])?.block([600, 600], 300)?;
            let (mut cells, mut halo) = (vec![0.0_f64; block.len_with_ghosts()], block.halo()?);
            lost = seconds(|| (0..100).try_for_each(|_| halo.exchange(&mut cells)))?;
        }
        "child" => {
            let _phase = hetero::span("parent");
            assert!(Command::new(std::env::current_exe()?).arg("serial").status()?.success());
        }
        "rank" => {
            for _ in 0..3 {
                let phase = hetero::span("<script>\"\u{1b}[2J\n");
                sleep(DELAY * u32::from(rank == 1));
                drop(phase);
                lost += seconds(|| world.all_reduce(1, Sum).map(drop))?; // collective
            }
        }
        "kernel" => {
            let device = Device::new()?;
            let (kernels, mut x) = (work::load(&device)?, DeviceVec::from_elem(&device, 1, 1)?);
            // SAFETY: one work-item uses one element.
            unsafe {
                kernels.quick(1, &mut x)?;
                kernels.slow(1, &mut x, 0).and_then(|()| device.finish())?;
                let rounds = u32::from(rank == 1) << 29;
                lost = seconds(|| kernels.slow(1, &mut x, rounds).and_then(|()| device.finish()))?; // slow kernel
            }
        }
        "many" => (0..30_000).try_for_each(|_| world.send_recv(&[0_u32; 5], 1 - rank, 1 - rank, 0).map(drop))?,
        "stuck" if rank == 0 => _ = world.recv::<u8>(1, 0)?, // stuck
        "stuck" => {
            let _phase = hetero::span("doomed");
            sleep(DELAY);
            std::process::abort();
        }
        other => panic!("`{other}` is not a delay"),
    }
    Ok(lost)
}
