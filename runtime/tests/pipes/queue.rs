//! A pipe as a queue: order, contiguity, queries, and being full or empty.

use std::sync::LazyLock;

use hetero::{Device, DeviceVec, Grid, Pipe, Result};

#[hetero::kernels("tests/pipes/queue.cl")]
mod source {}

static DEVICE: LazyLock<Device> = LazyLock::new(|| Device::new().unwrap());
static KERNELS: LazyLock<source::Kernels> = LazyLock::new(|| source::load(&DEVICE).unwrap());

/// What a packet that was not read keeps.
const UNTOUCHED: u32 = 0xdead_beef;

pub struct Queue(Pipe<u32>);

fn words(len: usize) -> DeviceVec<u32> {
    DeviceVec::from_elem(&DEVICE, UNTOUCHED, len).unwrap()
}

impl Queue {
    pub fn new(capacity: usize) -> Result<Self> {
        Pipe::new(&DEVICE, capacity).map(Self)
    }

    /// Writes `count` numbers from `first` on, and returns how many went in.
    pub fn push(&mut self, first: u32, count: u32, reserved: bool) -> Result<u32> {
        let (end, mut done) = (self.0.writer(), words(1));
        match reserved {
            true => unsafe { KERNELS.push_reserved(1, end, first, count, &mut done)? },
            false => unsafe { KERNELS.push(1, end, first, count, &mut done)? },
        }
        done.get(0)
    }

    pub fn pop(&mut self, count: u32, reserved: bool) -> Result<Vec<u32>> {
        let (end, mut values, mut done) = (self.0.reader(), words(count as usize), words(1));
        match reserved {
            true => unsafe { KERNELS.pop_reserved(1, end, &mut values, count, &mut done)? },
            false => unsafe { KERNELS.pop(1, end, &mut values, count, &mut done)? },
        }
        let mut values = values.to_vec()?;
        let unread = values.split_off(done.get(0)? as usize);
        assert!(unread.iter().all(|&it| it == UNTOUCHED), "a failed read wrote: {unread:?}");
        Ok(values)
    }

    /// The number of packets, on which both ends must agree.
    pub fn len(&mut self) -> Result<usize> {
        let (mut reader, mut writer) = (words(2), words(2));
        unsafe { KERNELS.ask_reader(1, self.0.reader(), &mut reader)? };
        unsafe { KERNELS.ask_writer(1, self.0.writer(), &mut writer)? };
        let answers = reader.to_vec()?;
        assert_eq!(answers, writer.to_vec()?);
        assert_eq!(answers[1] as usize, self.0.capacity());
        Ok(answers[0] as usize)
    }
}

#[test]
fn fill_half_drain_and_refill_keep_the_order() -> Result<()> {
    for (capacity, reserved) in [(2, false), (6, true), (1000, false), (1024, true)] {
        let (mut queue, half) = (Queue::new(capacity as usize)?, capacity / 2);
        assert_eq!(queue.push(0, capacity, reserved)?, capacity);
        for lap in 0..7 {
            assert_eq!(queue.pop(half, reserved)?, Vec::from_iter(lap * half..(lap + 1) * half));
            assert_eq!(queue.len()?, half as usize);
            assert_eq!(queue.push(capacity + lap * half, half, reserved)?, half);
        }
    }
    Ok(())
}

#[test]
fn overfilling_and_over_reading_change_nothing() -> Result<()> {
    let mut queue = Queue::new(3)?;
    assert_eq!(queue.pop(2, false)?, [0; 0]);
    assert_eq!(queue.push(10, 4, true)?, 0);
    assert_eq!(queue.push(10, 5, false)?, 3);
    assert_eq!(queue.pop(4, true)?, [0; 0]);
    assert_eq!(queue.pop(5, false)?, [10, 11, 12]);
    assert_eq!((queue.push(20, 1, false)?, queue.len()?), (1, 1));
    Ok(())
}

#[test]
fn contended_reservations_are_contiguous_and_lose_nothing() -> Result<()> {
    let (capacity, mut queue) = (3001, Queue::new(3001)?);
    for _ in 0..3 {
        let [mut pushed, mut seen] = [0; 2].map(|it| DeviceVec::from_elem(&DEVICE, it, 1).unwrap());
        let grid = Grid::new(2048).group(8);
        unsafe { KERNELS.push_runs(grid, queue.0.writer(), &mut pushed, &mut seen)? };
        let packets = queue.pop(capacity, false)?;
        // Runs of at most four were refused, so less room than that is left.
        assert!(packets.len() as u32 == pushed.get(0)? && pushed.get(0)? > capacity - 4);
        assert!(seen.get(0)? <= capacity);
        let mut items = Vec::new();
        for run in packets.chunk_by(|a, b| a / 4 == b / 4) {
            let item = run[0] / 4;
            assert_eq!(run, Vec::from_iter(item * 4..=item * 4 + item % 4));
            assert!(!items.contains(&item));
            items.push(item);
        }
    }
    Ok(())
}

#[test]
fn a_work_groups_reservation_is_one_run_in_order() -> Result<()> {
    let mut queue = Queue::new(2 * 64)?;
    unsafe { KERNELS.push_groups(Grid::new([8, 8]).group([4, 2]), queue.0.writer())? };
    let packets = queue.pop(2 * 64, true)?;
    assert_eq!(packets.iter().sum::<u32>(), 63 * 64);
    for run in packets.chunks(8) {
        assert_eq!(run, [0, 1, 2, 3, 8, 9, 10, 11].map(|it| run[0] + it));
    }
    Ok(())
}

#[test]
fn many_reservations_are_open_at_once_in_global_and_local_memory() -> Result<()> {
    let (mut queue, mut values) = (Queue::new(64)?, words(64));
    let mut room = DeviceVec::from_elem(&DEVICE, 0, 32)?;
    unsafe { KERNELS.push_open(1, queue.0.writer(), &mut room, 32)? };
    unsafe { KERNELS.pop_shared(Grid::new(32).group(32), queue.0.reader(), &mut values)? };
    assert_eq!([&values.to_vec()?[..32], &queue.pop(32, false)?].concat(), Vec::from_iter(0..64));
    Ok(())
}
