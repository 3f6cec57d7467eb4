//! Overlap, halos and checkpoints on two ranks, beside C. Arguments choose among `overlap`, `halo` and `save`.

use std::error::Error;
use std::ffi::{CString, c_char, c_int, c_void};
use std::time::{Duration, Instant};
use std::{env, fs};

use hetero::ops::Max;
use hetero::{Comm, Datatype, Result};
use hetero_benchmarks::{Samples, Target, become_ranks, seconds, side_by_side};

#[link(name = "baseline", kind = "static")]
unsafe extern "C" {
    fn in_c_receive(bytes: *mut u8, len: c_int);
    fn in_c_send_during(bytes: *const u8, len: c_int, compute: extern "C" fn());
    fn in_c_halo_init(cells: *mut c_void, n: c_int, is_padded: c_int, split_axis: c_int);
    fn in_c_halo();
    fn in_c_save(path: *const c_char, cells: *const f64, n: c_int, split_axis: c_int, syncs: c_int);
}

#[hetero::datatype]
#[derive(PartialEq)]
struct Cell {
    kind: u8,
    speed: [f64; 3],
    age: u16,
}

fn main() -> Result<(), Box<dyn Error>> {
    become_ranks(2)?;
    let is_chosen = |name| env::args().len() == 1 || env::args().any(|it| it == name);
    hetero::mpi::run(|world| -> Result<()> {
        if world.rank() == 0 {
            println!("{:44}{:>11}{:>11}  ratio", "microseconds", "hetero", "C");
        }
        if is_chosen("overlap") {
            [1 << 10, 1 << 13, 1 << 16, 1 << 20, 1 << 23]
                .into_iter()
                .try_for_each(|len| overlap(world, len))?;
        }
        for (n, axis) in [(32, 0), (128, 0), (128, 2)].into_iter().filter(|_| is_chosen("halo")) {
            halo(world, n, axis, |at| at as f64)?;
            halo(world, n, axis, |at| Cell { kind: at as u8, speed: [at as f64; 3], age: 1 })?;
        }
        for (axis, replaces) in
            [(0, false), (2, false), (0, true)].into_iter().filter(|_| is_chosen("save"))
        {
            save(world, axis, replaces)?;
        }
        Ok(())
    });
    Ok(())
}

fn report(world: &Comm, name: &str, [ours, theirs]: [Samples; 2], most: f64) {
    let ([left, right], target) =
        ([&ours, &theirs].map(|it| it.median() * 1e6), Target::AtMost(most));
    if world.rank() == 0 {
        println!("{name:44}{left:11.1}{right:11.1}  {} {target}", target.judge(ours.over(&theirs)));
    }
}

/// The time of the slower rank.
fn slower(world: &Comm, work: impl FnOnce()) -> f64 {
    world.barrier().and_then(|()| world.all_reduce(seconds(work), Max)).unwrap()
}

fn spin(time: Duration) {
    let start = Instant::now();
    while start.elapsed() < time {}
}

extern "C" fn compute() {
    spin(Duration::from_millis(20));
}

/// How long the receiver takes, once the send has been started.
fn overlap(world: &Comm, len: usize) -> Result<()> {
    let mut send = world.send_init(vec![1_u8; len], (world.rank() == 0).then_some(1), 0)?;
    let [mut ours, mut theirs] = [(); 2].map(|()| vec![2_u8; len]);
    let time = |sender: &mut dyn FnMut(), receiver: &mut dyn FnMut()| {
        world.barrier().unwrap();
        let time = if world.rank() == 0 {
            sender();
            0.0
        } else {
            spin(Duration::from_millis(1));
            seconds(receiver)
        };
        world.all_reduce(time, Max).unwrap()
    };
    let mut sender =
        || send.start().inspect(|_| compute()).and_then(|it| it.wait()).map(drop).unwrap();
    let (at, count) = (theirs.as_mut_ptr(), len as c_int);
    // SAFETY: the buffer has so many bytes.
    let mut c_sender = || unsafe { in_c_send_during(at, count, compute) };
    // SAFETY: as above.
    let mut c_receiver = || unsafe { in_c_receive(at, count) };
    let mut receiver = || _ = world.recv_into(&mut ours, 0, 0).unwrap();
    let times = side_by_side(
        41,
        [&mut || time(&mut sender, &mut receiver), &mut || time(&mut c_sender, &mut c_receiver)],
    );
    report(world, &format!("receive {} KiB while the sender computes", len >> 10), times, 1.2);
    Ok(())
}

fn grid(axis: usize) -> [usize; 3] {
    std::array::from_fn(|it| if it == axis { 2 } else { 1 })
}

fn halo<T: Datatype + PartialEq>(
    world: &Comm,
    n: usize,
    axis: usize,
    cell: fn(usize) -> T,
) -> Result<()> {
    let block =
        world.cartesian_with(grid(axis), [true; 3])?.block(grid(axis).map(|it| it * n), 1)?;
    let mut ours =
        Vec::from_iter((0..block.len_with_ghosts()).map(|at| cell(2 * at + world.rank())));
    let (mut halo, mut theirs, is_padded) = (block.halo()?, ours.clone(), size_of::<T>() > 8);
    // SAFETY: the vector is such a cube, and outlives the rounds.
    unsafe {
        in_c_halo_init(theirs.as_mut_ptr().cast(), n as c_int, is_padded.into(), axis as c_int);
    }
    let mut in_rust =
        || slower(world, || (0..10).for_each(|_| halo.exchange(&mut ours).unwrap())) / 10.0;
    // SAFETY: as above.
    let mut in_c = || slower(world, || (0..10).for_each(|_| unsafe { in_c_halo() })) / 10.0;
    let times = side_by_side(15, [&mut in_rust, &mut in_c]);
    assert!(ours == theirs, "the two halos disagree");
    let name = format!(
        "halo of {n}³ {}, split on axis {axis}",
        if is_padded { "structs" } else { "doubles" }
    );
    report(world, &name, times, if is_padded { 0.5 } else { 1.0 });
    Ok(())
}

/// A save that replaces a file waits for the disk, so then C does too.
fn save(world: &Comm, axis: usize, replaces: bool) -> Result<()> {
    let block = world.cartesian_with(grid(axis), [false; 3])?.block([512; 3], 1)?;
    let cells = Vec::from_iter((0..block.len_with_ghosts()).map(|at| at as f64));
    let path = env::temp_dir()
        .join(format!("grids-{}.npy", world.broadcast_value(std::process::id(), 0)?));
    let name = CString::new(path.as_os_str().as_encoded_bytes()).unwrap();
    let time = |work: &dyn Fn()| {
        if world.rank() == 0 && replaces {
            fs::write(&path, "old").unwrap();
        }
        let time = slower(world, work);
        let _ = fs::remove_file(&path);
        world.barrier().map(|()| time).unwrap()
    };
    // SAFETY: the vector is such a block.
    let in_c =
        || unsafe { in_c_save(name.as_ptr(), cells.as_ptr(), 512, axis as c_int, replaces.into()) };
    let times = side_by_side(
        3,
        [&mut || time(&|| block.save(&path, &cells).unwrap()), &mut || time(&in_c)],
    );
    report(
        world,
        &format!("{} 1 GiB, split on axis {axis}", if replaces { "replace" } else { "save" }),
        times,
        1.2,
    );
    Ok(())
}
