//! The primitives that differ on CUDA, where they read each element once.

use super::launch::Launch;
use super::tuning::{Primitive, Shape};
use crate::algo::input::At;
use crate::device::Scratch;
use crate::ops::source::Hole;
use crate::ops::{Function, Sum};
use crate::{Datatype, Device, Result, op};

macro_rules! kernels {
    ($name:literal) => {
        &[
            include_str!("../kernels/warps/warp.cuh"),
            include_str!(concat!("../kernels/warps/", $name, ".cuh")),
        ]
    };
}

const DIGITS: usize = 256;
/// Below this length, a count of elements and its two marks fit in 32 bits.
const SHORT_POSTS: usize = 1 << 30;

/// Whether the device runs these for elements of this type.
pub fn suit<T>(device: &Device) -> Result<bool> {
    Ok(Shape::of(device, size_of::<T>())? == Shape::Warps)
}

/// Leaves the total in the first of the `TOTALS`.
pub(super) fn fold(mut launch: Launch, parts: usize) -> Result<()> {
    launch.value("PARTS", &parts);
    launch.run(kernels!("fold"), &[("fold", parts), ("finish", (parts > 1).into())])
}

/// The result holds the last total.
pub(super) fn scan<T: Datatype>(mut launch: Launch<'_>) -> Result<Scratch<'_, T>> {
    let (device, tiles) = (launch.device, launch.tiles());
    // Each level has one post for 32 of the level below.
    let board = Scratch::new(device, 1 + (tiles + tiles / 31) * size_of::<T>().div_ceil(4).max(1))?;
    let (clearers, last) = (pin_up(&mut launch, &board), Scratch::new(device, 1)?);
    launch.pointer("LAST", last.view());
    let steps = [("clear", if tiles > 1 { clearers } else { 0 }), ("scan", tiles)];
    launch.run(kernels!("scan"), &steps).map(|()| last)
}

/// Gives the launch a board, and counts the groups that clear it.
fn pin_up(launch: &mut Launch, board: &Scratch<u64>) -> usize {
    launch.pointer("BOARD", board.view());
    launch.value("BOARD_LEN", &board.view().len());
    board.view().len().div_ceil(launch.tuning().group)
}

/// As `Domain::enumerate`.
pub fn enumerate<T: Datatype>(
    device: &Device,
    len: usize,
    flags: impl At<usize>,
    at: impl At<T>,
    emit: impl Function<(usize, usize, bool, T)>,
) -> Result<usize> {
    let mut launch = Launch::over(device, len, flags);
    launch.combine::<(usize, usize), _>(Sum, false);
    launch.function("KEEP", at);
    launch.function("EMIT", emit);
    launch.define("KEPT", Hole::Type(T::LAYOUT));
    launch.tune(Primitive::Enumerate, Shape::Warps, size_of::<T>())?;
    scan(launch)?.view().get(0)
}

/// The passes of one radix sort, which share what is known of the keys.
pub struct Passes<'a> {
    device: &'a Device,
    len: usize,
    /// For each byte of a key, where the records with each value of it start.
    starts: Scratch<'a, u64>,
    /// The bytes in which the keys differ.
    pub bytes: Vec<usize>,
}

impl<'a> Passes<'a> {
    /// `bits` gives keys of `size` bytes.
    pub fn plan(device: &'a Device, len: usize, size: usize, bits: impl At<u64>) -> Result<Self> {
        let mut launch = Launch::over(device, len, bits);
        launch.define("BYTES", Hole::Number(size));
        launch.tune(Primitive::Count, Shape::Warps, size)?;
        let (parts, mut starts) = (launch.divide(), Scratch::new(device, size * DIGITS)?);
        let clearers = pin_up(&mut launch, &starts);
        launch.run(kernels!("distribute"), &[("clear", clearers), ("count", parts)])?;

        let (mut counts, mut bytes) = (starts.view().to_vec()?, Vec::new());
        for (byte, counts) in counts.chunks_mut(DIGITS).enumerate() {
            bytes.extend((!counts.contains(&(len as u64))).then_some(byte));
            counts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        }
        starts.view_mut().upload(&counts)?;
        Ok(Self { device, len, starts, bytes })
    }

    /// Stores the records in the order of the key's byte for this `round`. The rounds must come in
    /// order, and share a `board`.
    pub fn run<T: Datatype>(
        &self,
        round: usize,
        board: &mut Option<Scratch<'a, u64>>,
        load: impl At<T>,
        bits: impl Function<(T,), Output = u64>,
        store: impl Function<(usize, T)>,
    ) -> Result<()> {
        let (mut launch, byte) = (Launch::over(self.device, self.len, load), self.bytes[round]);
        let shift = 8 * byte as u32;
        launch.function("DIGIT", op!(|record: T| (bits.call(record) >> shift) as u8));
        launch.function("STORE", store);
        launch.tune(Primitive::Distribute, Shape::Warps, size_of::<T>())?;
        let post = if self.len < SHORT_POSTS { u32::LAYOUT } else { u64::LAYOUT };
        launch.define("POST", Hole::Type(post));
        launch.value("ROUND", &(round as u32));
        launch.pointer("STARTS", self.starts.view().part(byte * DIGITS..));
        let tiles = launch.tiles();
        let board = match board {
            Some(board) => board,
            None => board.insert(Scratch::new(self.device, (1 + tiles) * DIGITS * post.size / 8)?),
        };
        let clearers = pin_up(&mut launch, board);
        let steps = [("clear", if round == 0 { clearers } else { 0 }), ("distribute", tiles)];
        launch.run(kernels!("distribute"), &steps)
    }
}
