//! Heat spreads along a rod that is split among the ranks.

use hetero::Comm;
use hetero::ops::Sum;

#[hetero::datatype]
struct Material {
    kind: u8,
    conductivity: f64,
}

// Nested and padded, and sent as it is: there is no MPI datatype to write.
#[hetero::datatype]
struct Cell {
    material: Material,
    heat: f64,
}

const CELLS_PER_RANK: usize = 4;
const COPPER: Material = Material {
    kind: 29,
    conductivity: 0.25,
};

/// Starts with one unit of heat at the left end, and returns this rank's cells.
fn diffuse(world: &Comm, steps: usize) -> hetero::Result<Vec<Cell>> {
    let cold = Cell {
        material: COPPER,
        heat: 0.0,
    };
    let mut cells = vec![cold; CELLS_PER_RANK];
    if world.rank() == 0 {
        cells[0].heat = 1.0;
    }

    // Each side's halo is set up once and restarted at every step. `None` is an end of the rod.
    let left = world.rank().checked_sub(1);
    let right = Some(world.rank() + 1).filter(|&rank| rank < world.size());
    let mut sides = Vec::new();
    for (peer, edge) in [(left, 0), (right, CELLS_PER_RANK - 1)] {
        let outbox = world.send_init(vec![cold], peer, 0)?;
        let inbox = world.recv_init(vec![cold], peer, 0)?;
        sides.push((edge, outbox, inbox));
    }

    for _ in 0..steps {
        let mut halo = Vec::new();
        for (edge, outbox, inbox) in &mut sides {
            outbox.buffer_mut()[0] = cells[*edge];
            // At an end nothing arrives, so the edge meets its own copy and loses no heat.
            inbox.buffer_mut()[0] = cells[*edge];
            let (receiving, sending) = (inbox.start()?, outbox.start()?);
            receiving.wait()?;
            sending.wait()?;
            halo.push(inbox.buffer()[0]);
        }
        let before = [&halo[..1], &cells, &halo[1..]].concat();
        for (cell, near) in cells.iter_mut().zip(before.windows(3)) {
            let flow = near[0].heat - 2.0 * near[1].heat + near[2].heat;
            cell.heat += cell.material.conductivity * flow;
        }
    }
    Ok(cells)
}

#[hetero::main]
fn main(world: &Comm) -> hetero::Result<()> {
    let cells = diffuse(world, 100)?;
    let heat = world.all_reduce(cells.iter().map(|cell| cell.heat).sum::<f64>(), Sum)?;
    assert!((heat - 1.0).abs() < 1e-12, "heat was lost or made: {heat}");
    if world.rank() == 0 {
        println!(
            "checked: {} rank(s) kept {heat:.6} units of heat",
            world.size()
        );
    }
    Ok(())
}

#[hetero::test(ranks = 1..=3)]
fn the_rod_evens_out(world: &Comm) -> hetero::Result<()> {
    let even = 1.0 / (CELLS_PER_RANK * world.size()) as f64;
    for cell in diffuse(world, 400)? {
        assert!((cell.heat - even).abs() < 1e-3);
    }
    Ok(())
}
