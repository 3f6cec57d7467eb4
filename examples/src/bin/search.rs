//! A breadth-first search whose frontier is a pipe, checked against one on the host.
//!
//! How many vertices a work-item finds is not known beforehand, so it cannot be given a place in an
//! array. A pipe takes them as they come. The argument is the number of vertices.

use std::collections::VecDeque;
use std::error::Error;
use std::num::NonZero;
use std::{env, mem};

use hetero::{Device, DeviceVec, Grid, Pipe};

#[hetero::kernels("kernels/search.cl")]
mod search {}

const UNREACHED: u32 = u32::MAX;
const GROUP: usize = 64;

/// The edges of vertex `v` lead to `targets[first_edges[v]..first_edges[v + 1]]`.
struct Graph {
    first_edges: Vec<u32>,
    targets: Vec<u32>,
}

impl Graph {
    /// Each vertex has one to five edges, which lead anywhere.
    fn scattered(vertices: u32) -> Self {
        let mut state = 1_u64;
        let mut below = |limit: u32| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 32) as u32 % limit
        };
        let (mut first_edges, mut targets) = (vec![0], Vec::new());
        for _ in 0..vertices {
            targets.extend((0..=below(5)).map(|_| below(vertices)));
            first_edges.push(targets.len() as u32);
        }
        Self { first_edges, targets }
    }

    fn vertices(&self) -> usize {
        self.first_edges.len() - 1
    }
}

/// How many edges each vertex is from vertex 0.
fn depths_on_device(device: &Device, graph: &Graph) -> hetero::Result<Vec<u32>> {
    let (kernels, vertices) = (search::load(device)?, graph.vertices());
    let first_edges = DeviceVec::from_slice(device, &graph.first_edges)?;
    let targets = DeviceVec::from_slice(device, &graph.targets)?;
    let mut depths = DeviceVec::from_elem(device, UNREACHED, vertices)?;
    let mut reached = DeviceVec::from_elem(device, 0, 1)?;
    let (mut frontier, mut next) = (Pipe::new(device, vertices)?, Pipe::new(device, vertices)?);

    // SAFETY: vertex 0 exists.
    unsafe { kernels.start(1, 0, &mut depths, frontier.writer())? };
    let (mut expanded, mut waiting, mut depth) = (0, 1_usize, 0);
    while waiting > 0 {
        let grid = Grid::new(waiting.next_multiple_of(GROUP)).group(GROUP);
        let (from, to) = (frontier.reader(), next.writer());
        depth += 1;
        // SAFETY: the pipes hold only vertices of the graph, and `reached` holds the one count.
        unsafe {
            kernels.expand(grid, from, to, &first_edges, &targets, &mut depths, depth)?;
            kernels.count_reached(1, &mut reached)?;
        }
        expanded += waiting;
        waiting = reached.get(0)? as usize - expanded;
        mem::swap(&mut frontier, &mut next);
    }
    depths.to_vec()
}

fn depths_on_host(graph: &Graph) -> Vec<u32> {
    let (mut depths, mut frontier) = (vec![UNREACHED; graph.vertices()], VecDeque::from([0]));
    depths[0] = 0;
    while let Some(vertex) = frontier.pop_front() {
        for edge in graph.first_edges[vertex]..graph.first_edges[vertex + 1] {
            let target = graph.targets[edge as usize] as usize;
            if depths[target] == UNREACHED {
                depths[target] = depths[vertex] + 1;
                frontier.push_back(target);
            }
        }
    }
    depths
}

fn main() -> Result<(), Box<dyn Error>> {
    let text = env::args().nth(1).unwrap_or("200000".into());
    let vertices: NonZero<u32> =
        text.parse().map_err(|_| format!("`{text}` is not a number of vertices"))?;
    let (device, graph) = (Device::new()?, Graph::scattered(vertices.get()));

    let mut depths = depths_on_device(&device, &graph)?;
    assert!(depths == depths_on_host(&graph), "the device and the host disagree");
    depths.retain(|&depth| depth != UNREACHED);
    let pipes = if device.info().native_pipes { "native" } else { "emulated" };
    println!(
        "checked: {} of {vertices} vertices reached within {} steps, through {pipes} pipes",
        depths.len(),
        depths.iter().max().unwrap_or(&0)
    );
    Ok(())
}
