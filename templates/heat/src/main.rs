//! Heat spreads over a periodic plate. Each run goes on from the last one's checkpoint.
#![forbid(unsafe_code)]

use std::path::Path;

use hetero::{Comm, Device, DeviceVec, Result, algo, op, ops::Sum};

const SHAPE: [usize; 2] = [200, 300];
const STEPS: usize = 100;

/// Takes `STEPS` more steps, and returns how many there have been, and the plate's heat.
fn simulate(world: &Comm, folder: &Path) -> Result<(usize, f64)> {
    let block = world.cartesian([true, true])?.block(SHAPE, 1)?;
    let ([top, left], [_, width]) = (block.start(), block.shape_with_ghosts());
    let mut now = DeviceVec::from_elem(&Device::new()?, 0.0, block.len_with_ghosts())?;

    let file = |step: usize| folder.join(format!("plate-{step}.npy"));
    let saved = (1..).take_while(|run| file(run * STEPS).exists()).count();
    let done = world.broadcast_value(saved * STEPS, 0)?;
    if done > 0 {
        block.load_into(file(done), &mut now)?;
    } else {
        // One corner of 10 by 10 cells starts warm. Coordinates count the layer of ghosts.
        let warm = op!(|[y, x]: [usize; 2]| f64::from(top + y <= 10 && left + x <= 10));
        algo::tabulate_in(&mut now, block.owned(), warm)?;
    }

    let (mut halo, mut next) = (block.halo()?, now.try_clone()?);
    for _ in 0..STEPS {
        halo.exchange(&mut now)?;
        let mean = op!(|[y, x]: [usize; 2]| {
            let at = y * width + x;
            0.2 * (now[at - width] + now[at - 1] + now[at] + now[at + 1] + now[at + width])
        });
        algo::tabulate_in(&mut next, block.owned(), mean)?;
        (now, next) = (next, now);
    }

    block.save(file(done + STEPS), &now)?;
    let heat = algo::reduce(algo::within(block.owned(), &now), 0.0, Sum)?;
    Ok((done + STEPS, world.all_reduce(heat, Sum)?))
}

#[hetero::main]
fn main(world: &Comm) -> Result<()> {
    let (steps, heat) = simulate(world, Path::new("."))?;
    assert!((heat - 100.0).abs() < 1e-9);
    if world.rank() == 0 {
        let ranks = world.size();
        println!("checked: {ranks} rank(s) have kept all heat after {steps} steps");
    }
    Ok(())
}

#[hetero::test(ranks = [1, 3])]
fn a_second_run_goes_on_from_the_first(world: &Comm) -> Result<()> {
    let job = world.broadcast_value(std::process::id(), 0)?;
    let folder = std::env::temp_dir().join(format!("heat-{job}"));
    std::fs::create_dir_all(&folder)?;
    simulate(world, &folder)?;
    let (steps, heat) = simulate(world, &folder)?;
    assert!(steps == 2 * STEPS && (heat - 100.0).abs() < 1e-9);
    if world.rank() == 0 {
        std::fs::remove_dir_all(folder)?;
    }
    Ok(())
}
