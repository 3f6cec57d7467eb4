//! Heat spreads over a square plate whose edges are held at zero. Each rank has a band of rows, and
//! trades its outer ones with its neighbours while the device works on the inner ones.

use std::error::Error;
use std::f64::consts::PI;
use std::fs::File;
use std::path::{Path, PathBuf};

use clap::Parser;
use hetero::{Comm, Device, DeviceVec, Grid, algo, mpi};
use hetero_examples::progress;

#[hetero::kernels("kernels/heat.cl")]
mod stencil {}

/// Diffuses a sine mode, checks it against its exact decay, and draws it.
#[derive(Parser)]
struct Options {
    /// Points along each side of the plate
    #[arg(long, default_value_t = 512, value_parser = clap::value_parser!(u16).range(8..))]
    size: u16,
    /// Time steps
    #[arg(long, default_value_t = 2000)]
    steps: usize,
    /// Where to write the picture
    #[arg(long, default_value = "heat.png")]
    image: PathBuf,
}

/// The time step over the square of the spacing, which is stable up to a quarter.
const RATE: f32 = 0.2;

/// The half waves across the plate and down it.
const MODE: [f64; 2] = [3.0, 2.0];

#[hetero::main]
fn main(world: &Comm) -> Result<(), Box<dyn Error>> {
    let options = Options::parse();
    let (rank, ranks, size) = (world.rank(), world.size(), usize::from(options.size));
    if size < 2 * ranks {
        return Err(format!("{ranks} ranks need a size of {} or more", 2 * ranks).into());
    }

    // The plate has a border of zeros, and each band has a row of its neighbours' on either side.
    let (width, spacing) = (size + 2, 1.0 / (size + 1) as f64);
    let [across, down] = MODE
        .map(|waves| Vec::from_iter((0..width).map(|at| (waves * PI * at as f64 * spacing).sin())));
    let first = rank * size / ranks;
    let rows = (rank + 1) * size / ranks - first;
    let row = |index: usize| index * width..(index + 1) * width;
    let mode = down[first..first + rows + 2]
        .iter()
        .flat_map(|y| across.iter().map(move |x| (x * y) as f32));

    let device = Device::new()?;
    let kernels = stencil::load(&device)?;
    let mut now = DeviceVec::from_iter(&device, mode)?;
    let mut next = now.try_clone()?;
    let diffuse = |next: &mut DeviceVec<f32>, now: &DeviceVec<f32>, from: usize, count: usize| {
        // SAFETY: each point of these rows has its four neighbours in the band.
        unsafe {
            kernels.diffuse(
                Grid::new([size, count]).offset([1, from]),
                next,
                now,
                width as u32,
                RATE,
            )
        }
    };

    // For each neighbour: the row that it gets, the row that it fills, and the two requests.
    let neighbours =
        [(rank.checked_sub(1), 1, 0), (Some(rank + 1).filter(|&it| it < ranks), rows, rows + 1)];
    let (mut edges, mut ghosts, mut outboxes, mut inboxes) = (vec![], vec![], vec![], vec![]);
    for (peer, edge, ghost) in neighbours.into_iter().filter(|(peer, ..)| peer.is_some()) {
        edges.push(row(edge));
        ghosts.push(row(ghost));
        outboxes.push(world.send_init(vec![0.0; width], peer, 0)?);
        inboxes.push(world.recv_init(vec![0.0; width], peer, 0)?);
    }

    world.barrier()?;
    for step in progress(rank, options.steps) {
        for (outbox, edge) in outboxes.iter_mut().zip(&edges) {
            algo::copy(now.slice(edge.clone()), outbox.buffer_mut())?;
        }
        let (receiving, sending) = (mpi::start_all(&mut inboxes)?, mpi::start_all(&mut outboxes)?);
        diffuse(&mut next, &now, 2, rows - 2)?;
        receiving.wait()?;
        sending.wait()?;
        for (inbox, ghost) in inboxes.iter().zip(&ghosts) {
            algo::copy(inbox.buffer(), &mut now.slice_mut(ghost.clone()))?;
        }
        diffuse(&mut next, &now, 1, 1)?;
        diffuse(&mut next, &now, rows, 1)?;
        (now, next) = (next, now);
        // A lone rank waits for nothing, so its queue would run far behind the count.
        if step % 64 == 0 || step + 1 == options.steps {
            device.finish()?;
        }
    }

    let Some(plate) = world.gather(&now.slice(width..(rows + 1) * width), 0)? else {
        return Ok(());
    };
    let time = options.steps as f64 * f64::from(RATE) * spacing.powi(2);
    let decay = (-(MODE[0].powi(2) + MODE[1].powi(2)) * PI.powi(2) * time).exp();
    let exact = down[1..].iter().flat_map(|y| across.iter().map(move |x| x * y * decay));
    let errors = plate.iter().zip(exact).map(|(&found, exact)| (f64::from(found) - exact).abs());
    let error = errors.max_by(f64::total_cmp).unwrap_or_default();
    // Rounding, and the error of the scheme, which is of second order.
    let allowed = 1e-4 + 10.0 * spacing.powi(2);
    if error.is_nan() || error > allowed {
        return Err(format!("the plate is off by {error:.2e}, and {allowed:.2e} is allowed").into());
    }
    println!("the mode decayed to {decay:.6}, and the plate is within {error:.2e} of that");
    let path = options.image.display();
    draw(&plate, width, &options.image).map_err(|error| format!("cannot write {path}: {error}"))?;
    println!("its picture is {path}");
    Ok(())
}

/// Cold is blue and warm is red, in bands of equal temperature.
fn draw(plate: &[f32], width: usize, path: &Path) -> Result<(), Box<dyn Error>> {
    const BANDS: f32 = 9.0;
    let (cold, neutral, warm) = ([33.0, 102.0, 172.0], 247.0, [178.0, 24.0, 43.0]);
    let pixels = plate.iter().flat_map(|&heat| {
        let (tint, strength) =
            (if heat < 0.0 { cold } else { warm }, (heat.abs() * BANDS).round() / BANDS);
        tint.map(|channel: f32| (neutral + (channel - neutral) * strength) as u8)
    });
    let mut encoder =
        png::Encoder::new(File::create(path)?, width as u32, (plate.len() / width) as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&Vec::from_iter(pixels))?;
    Ok(writer.finish()?)
}
