//! The patterns, each timed beside its peers.

use hetero::Comm;
use hetero::ops::Reduction;
use hetero_benchmarks::{Plot, Samples, seconds, side_by_side};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Source};

use crate::baseline;
use crate::elements::Element;

/// Seconds for a message one way, or for one all-to-all.
pub struct Times {
    pub hetero: Samples,
    pub c_typed: Samples,
    pub c_raw: Samples,
    /// The `mpi` crate has no persistent requests.
    pub mpi_crate: Option<Samples>,
}

impl Times {
    pub fn add_to(&self, plot: &mut Plot, case: &str, len: usize) {
        plot.add(case, "hetero", len, self.hetero.median());
        plot.add(case, "C", len, self.c_typed.median());
        self.mpi_crate.iter().for_each(|it| plot.add(case, "mpi crate", len, it.median()));
    }
}

/// Two ranks, and messages of `len` elements.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub world: &'a Comm,
    pub len: usize,
    /// An even number of messages, which one round times together.
    trips: usize,
    rounds: usize,
}

impl<'a> Case<'a> {
    pub fn new<T>(world: &'a Comm, len: usize) -> Self {
        let bytes = len * size_of::<T>();
        let rounds = if bytes > 1 << 24 { 5 } else { 21 };
        Self { world, len, trips: 2 * (2 + (1 << 24) / (bytes + (1 << 16))), rounds }
    }

    fn time(self, round: impl FnOnce() -> f64) -> f64 {
        self.world.barrier().unwrap();
        round() / self.trips as f64
    }

    /// `trip` is told whether it is this rank's turn.
    fn time_trips(self, mut trip: impl FnMut(bool)) -> f64 {
        let rank = self.world.rank();
        self.time(|| seconds(|| (0..self.trips).for_each(|it| trip(it % 2 == rank))))
    }

    /// One array goes to and fro.
    pub fn send<T: Element>(self) -> Times {
        let Self { world, len, trips, rounds } = self;
        let (other, their_world) = (1 - world.rank(), SimpleCommunicator::world());
        let peer = their_world.process_at_rank(other as i32);
        let mut data = if world.rank() == 0 { T::sequence(len) } else { vec![T::numbered(1); len] };
        let (mut typed, mut raw) = (data.clone(), data.clone());
        let mut twins = vec![T::Twin::default(); len];
        let mut hetero = |sends| match sends {
            true => world.send(&data, other, 0).unwrap(),
            false => _ = world.recv_into(&mut data, other, 0).unwrap(),
        };
        let mut mpi_crate = |sends| match sends {
            true => peer.send(&twins[..]),
            false => _ = peer.receive_into(&mut twins[..]),
        };
        let [hetero, c_typed, c_raw, mpi_crate] = side_by_side(
            rounds,
            [
                &mut || self.time_trips(&mut hetero),
                &mut || self.time(|| baseline::send(&mut typed, false, trips)),
                &mut || self.time(|| baseline::send(&mut raw, true, trips)),
                &mut || self.time_trips(&mut mpi_crate),
            ],
        );
        assert!(data == T::sequence(len) && data == typed && data == raw);
        Times { hetero, c_typed, c_raw, mpi_crate: Some(mpi_crate) }
    }

    /// The ranks take turns to send their outbox.
    pub fn persistent<T: Element>(self) -> Times {
        let Self { world, len, trips, rounds } = self;
        let boxes = || [T::sequence(len), vec![T::numbered(1); len]];
        let ([outbox, inbox], mut typed, mut raw) = (boxes(), boxes(), boxes());
        let mut outbox = world.send_init(outbox, 1 - world.rank(), 0).unwrap();
        let mut inbox = world.recv_init(inbox, 1 - world.rank(), 0).unwrap();
        let mut hetero = |sends| {
            let request = if sends { &mut outbox } else { &mut inbox };
            request.start().unwrap().wait().unwrap();
        };
        let [hetero, c_typed, c_raw] = side_by_side(
            rounds,
            [
                &mut || self.time_trips(&mut hetero),
                &mut || self.time(|| baseline::persistent(&mut typed, false, trips)),
                &mut || self.time(|| baseline::persistent(&mut raw, true, trips)),
            ],
        );
        assert!([inbox.buffer(), &typed[1], &raw[1]] == [outbox.buffer(); 3]);
        Times { hetero, c_typed, c_raw, mpi_crate: None }
    }

    /// Each rank sends `len` elements to each. Two trips bring every element home.
    pub fn all_to_all<T: Element>(self) -> Times {
        let Self { world, len, trips, rounds } = self;
        let pair = || [T::sequence(2 * len), vec![T::numbered(1); 2 * len]];
        let (mut data, mut typed, mut raw) = (pair(), pair(), pair());
        let mut twins = [(); 2].map(|()| vec![T::Twin::default(); 2 * len]);
        let their_world = SimpleCommunicator::world();
        let mut hetero = |_| {
            let [from, to] = &mut data;
            world.all_to_all_into(from, to).unwrap();
            std::mem::swap(from, to);
        };
        let mut mpi_crate = |_| {
            let [from, to] = &mut twins;
            their_world.all_to_all_into(&from[..], &mut to[..]);
            std::mem::swap(from, to);
        };
        let [hetero, c_typed, c_raw, mpi_crate] = side_by_side(
            rounds,
            [
                &mut || self.time_trips(&mut hetero),
                &mut || self.time(|| baseline::all_to_all(&mut typed, false, trips)),
                &mut || self.time(|| baseline::all_to_all(&mut raw, true, trips)),
                &mut || self.time_trips(&mut mpi_crate),
            ],
        );
        assert!(data[0] == T::sequence(2 * len) && data == typed && data == raw);
        Times { hetero, c_typed, c_raw, mpi_crate: Some(mpi_crate) }
    }

    /// The times of hetero, of C, and of C with a check of the lengths. One element goes as a value,
    /// as a norm or a time step would.
    pub fn all_reduce(self, op: impl Reduction<f64> + Copy, is_max: bool) -> [Samples; 3] {
        let Self { world, len, trips, rounds } = self;
        // Each sum doubles the numbers, so each round starts afresh.
        let (start, mut ours) = (f64::sequence(len + 1).split_off(1), vec![]);
        let [mut theirs, mut checked] = [vec![], vec![]];
        let in_c = |values: &mut Vec<f64>, checks| {
            values.clone_from(&start);
            self.time(|| baseline::all_reduce(values, is_max, checks, trips))
        };
        let times = side_by_side(
            rounds,
            [
                &mut || {
                    ours.clone_from(&start);
                    self.time_trips(|_| match &mut ours[..] {
                        [value] => *value = world.all_reduce(*value, op).unwrap(),
                        values => world.all_reduce_each(values, op).unwrap(),
                    })
                },
                &mut || in_c(&mut theirs, false),
                &mut || in_c(&mut checked, true),
            ],
        );
        assert!(ours == theirs && ours == checked);
        times
    }
}
