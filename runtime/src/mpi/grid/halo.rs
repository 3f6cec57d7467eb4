//! The exchange of ghost cells.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::ops::RangeInclusive;

use super::selection::{Cells, CellsMut, Kept, Selection};
use crate::Datatype;
use crate::error::{Result, ensure};
use crate::mpi::Comm;
use crate::mpi::call::Call;
use crate::mpi::collective::{Pattern, move_equal};
use crate::mpi::message::address::{Source, To};
use crate::mpi::message::transfer::{Address, Transfer};
use crate::trace::{self, Kind};

/// An exchange of ghost cells that is set up once and started many times, with one message to each
/// neighbour. It serves any number of vectors, one at a time. On the host, a round allocates nothing.
pub struct Halo<'comm, T: Datatype> {
    comm: &'comm Comm,
    /// The lengths that a vector may have.
    lens: RangeInclusive<usize>,
    /// What is sent to each peer, and where what it sends goes.
    selections: [Vec<Selection>; 2],
    kept: [Kept; 2],
    peers: Vec<usize>,
    /// The send and the receive of each peer, or for this rank itself one buffer. They are made in
    /// the first round, from an element of its vector.
    links: Vec<Link<'comm, T>>,
    side: &'comm Comm,
    tag: u32,
    is_under_way: bool,
}

#[expect(clippy::large_enum_variant, reason = "most links are to other ranks")]
enum Link<'comm, T: Datatype> {
    Own(Vec<T>),
    Other([Transfer<'comm, T>; 2]),
}

/// A round of a [`Halo`]. If it is dropped, the next round discards what it receives.
#[derive(Debug)]
#[must_use = "the ghosts are filled only by `wait_into`"]
pub struct HaloRound<'halo, 'comm, T: Datatype>(&'halo mut Halo<'comm, T>);

impl Comm {
    /// Sets up a halo for an unstructured mesh. All ranks must make this call.
    ///
    /// Each entry of `sends` is a rank and the indices of the elements that go to it. Each of
    /// `receives` is a rank and the indices where its elements go, in the same order.
    #[track_caller]
    pub fn halo<T: Datatype, List: AsRef<[usize]>>(
        &self,
        sends: &[(usize, List)],
        receives: &[(usize, List)],
    ) -> Result<Halo<'_, T>> {
        let (call, mut peers, mut least) =
            (self.call("halo"), BTreeMap::<usize, [Selection; 2]>::new(), 0);
        call.collective::<T, _>(None, |call| {
            let mut written = HashSet::new();
            for (side, (rank, indices)) in [sends, receives]
                .iter()
                .enumerate()
                .flat_map(|(side, it)| it.iter().map(move |it| (side, it)))
            {
                let selection = &mut peers.entry(self.check_rank(*rank)?).or_default()[side];
                for &index in indices.as_ref() {
                    ensure!(
                        side == 0 || written.insert(index),
                        InvalidInput,
                        "index {index} is received twice"
                    );
                    ensure!(
                        isize::try_from(index).is_ok(),
                        InvalidInput,
                        "no vector has the index {index}"
                    );
                    selection.add_index(index);
                    least = least.max(index + 1);
                }
            }
            call.agree(0).map(drop)
        })?;
        let len_for = |rank, side: usize| peers.get(&rank).map_or(0, |it| it[side].len());
        let coming = call.collective::<T, _>(None, |call| {
            call.agree(0)?;
            move_equal(
                call,
                Pattern::AllToAll,
                1,
                &Vec::from_iter((0..self.size()).map(|rank| len_for(rank, 0))),
            )
        })?;
        call.together::<T, _>(|| {
            coming.iter().enumerate().try_for_each(|(rank, &len)| {
                let (own, wanted) = (self.rank(), len_for(rank, 1));
                ensure!(
                    len == wanted,
                    Length,
                    "rank {rank} sends {len} elements to rank {own}, which receives {wanted}"
                );
                Ok(())
            })
        })?;
        Halo::new(call, peers, least..=usize::MAX)
    }
}

impl<'comm, T: Datatype> Halo<'comm, T> {
    pub(super) fn new(
        call: Call<'comm>,
        mut all: BTreeMap<usize, [Selection; 2]>,
        lens: RangeInclusive<usize>,
    ) -> Result<Self> {
        let (side, tag) = call.side_channel()?;
        all.retain(|_, [sent, received]| sent.len() + received.len() > 0);
        let peers = Vec::from_iter(all.keys().copied());
        let (sent, received) = all.into_values().map(|[sent, received]| (sent, received)).unzip();
        let (selections, kept, links) = ([sent, received], [None, None], Vec::new());
        Ok(Self {
            comm: call.comm,
            lens,
            selections,
            kept,
            peers,
            links,
            side,
            tag,
            is_under_way: false,
        })
    }

    /// Copies the cells that other ranks need, and starts to send them. The vector is free again at once.
    #[track_caller]
    pub fn start<V: Cells<Element = T> + ?Sized>(
        &mut self,
        vector: &V,
    ) -> Result<HaloRound<'_, 'comm, T>> {
        let call = self.comm.call("halo.start");
        if self.is_under_way {
            call.wait("the neighbours to take part in the last round", || self.finish())?;
        }
        call.run(|| self.send(vector))?;
        Ok(HaloRound(self))
    }

    /// Runs a whole round on one vector.
    #[track_caller]
    pub fn exchange<V: CellsMut<Element = T> + ?Sized>(&mut self, vector: &mut V) -> Result<()> {
        self.start(vector)?.wait_into(vector)
    }

    fn check_len(&self, len: usize) -> Result<()> {
        let (least, more) =
            (self.lens.start(), if self.lens.start() == self.lens.end() { "" } else { " or more" });
        ensure!(
            self.lens.contains(&len),
            Length,
            "the vector has {len} elements, but the halo is for {least}{more}"
        );
        Ok(())
    }

    fn link(&mut self) -> Result<()> {
        for (at, &rank) in self.peers.iter().enumerate().skip(self.links.len()) {
            let [sent, received] = self
                .selections
                .each_ref()
                .map(|it| vec![crate::datatype::blank::<T>(); it[at].len()]);
            let (to, from) = (
                Address::To(To(rank.into(), self.tag)),
                Address::From(Source(rank.into(), self.tag.into())),
            );
            self.links.push(match rank == self.comm.rank() {
                true => Link::Own(sent),
                false => Link::Other([
                    Transfer::persistent(self.side, sent, to)?,
                    Transfer::persistent(self.side, received, from)?,
                ]),
            });
        }
        Ok(())
    }

    fn send<V: Cells<Element = T> + ?Sized>(&mut self, vector: &V) -> Result<()> {
        self.check_len(vector.element_count())?;
        self.link()?;
        self.is_under_way = true;
        self.transfers().try_for_each(|[_, receive]| receive.start())?;
        let (links, mut outcome) = (&mut self.links, Ok(()));
        // Each message is on its way while the next is copied.
        vector.gather(
            &self.selections[0],
            &mut self.kept[0],
            &mut |at, fill| match &mut links[at] {
                Link::Own(buffer) => fill(buffer),
                Link::Other([send, _]) => {
                    send.buffer_mut().map(fill);
                    outcome = outcome.clone().and_then(|()| send.start());
                }
            },
        )?;
        outcome
    }

    fn transfers(&mut self) -> impl Iterator<Item = &mut [Transfer<'comm, T>; 2]> {
        self.links
            .iter_mut()
            .filter_map(|link| if let Link::Other(both) = link { Some(both) } else { None })
    }

    fn finish(&mut self) -> Result<()> {
        if self.is_under_way {
            // A send ends once its receiver has taken it, so a neighbour that is gone shows in the receive.
            for side in [1, 0] {
                self.transfers()
                    .try_for_each(|both| both[side].wait().map(|()| both[side].release()))?;
            }
        }
        self.is_under_way = false;
        Ok(())
    }
}

impl<T: Datatype> HaloRound<'_, '_, T> {
    /// Waits for the neighbours' cells, and writes them to the ghosts of `vector`.
    #[track_caller]
    pub fn wait_into<V: CellsMut<Element = T> + ?Sized>(self, vector: &mut V) -> Result<()> {
        let halo = self.0;
        halo.comm.call("halo.wait_into").wait("the neighbours' cells", || {
            halo.finish()?;
            halo.check_len(vector.element_count())?;
            let (links, _traced) = (&mut halo.links, trace::enter(Kind::Packing, "unpack", None));
            vector.scatter(&halo.selections[1], &mut halo.kept[1], &mut |at, read| match &mut links
                [at]
            {
                Link::Own(buffer) => read(buffer),
                Link::Other([_, receive]) => receive.buffer_mut().map_or((), read),
            })
        })
    }

    /// Whether all cells have come, so that [`wait_into`](Self::wait_into) will not wait. Long ones
    /// move only while this rank tests or waits.
    #[track_caller]
    pub fn test(&mut self) -> Result<bool> {
        let call = self.0.comm.call("halo.test");
        call.run(|| self.0.transfers().flatten().try_fold(true, |all, it| Ok(all & it.test()?)))
    }
}

impl<T: Datatype> fmt::Debug for Halo<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a halo of `{}`s with the ranks {:?}", T::LAYOUT.name(), self.peers)
    }
}
