//! Records what this process does, if `HETERO_TRACE` names a file. `cargo hetero trace` does the rest.

mod file;
#[allow(missing_docs, reason = "only the subcommand sees it")]
pub mod format;
mod recorder;

use std::cell::Cell;
use std::panic::Location;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU16, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

use crate::error::{Result, error};
use crate::host::placement;
pub(crate) use format::Kind;
use format::{Event, NONE};
pub(crate) use recorder::Open;
use recorder::Recorder;

pub(crate) type Caller = &'static Location<'static>;

/// False only where the cost of asking is measured.
pub(crate) const IS_BUILT_IN: bool = option_env!("HETERO_BUILD_WITHOUT_TRACING").is_none();
static IS_ON: AtomicBool = AtomicBool::new(false);
/// Just before the recorder was made.
static ORIGIN: AtomicU64 = AtomicU64::new(0);
static RECORDER: OnceLock<Result<Option<Mutex<Recorder>>>> = OnceLock::new();

/// A place in the program, and what it does there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Site {
    pub kind: Kind,
    pub name: &'static str,
    pub detail: &'static str,
    /// `None` stands for that of the event around it.
    pub location: Option<Caller>,
}

impl Site {
    #[inline(always)]
    pub fn new(kind: Kind, name: &'static str, location: Option<Caller>) -> Self {
        Self { kind, name, detail: "", location }
    }
}

/// The innermost event that a thread is in.
#[derive(Clone, Copy)]
struct Frame {
    site: Site,
    open: Open,
    /// The time of the events within it so far.
    inner: u64,
}

thread_local! {
    static FRAME: Cell<Option<Frame>> = const { Cell::new(None) };
    static TRACK: u16 = {
        static THREADS: AtomicU16 = AtomicU16::new(0);
        THREADS.fetch_add(1, Relaxed)
    };
}

/// Reads the variable, once. MPI gives the `place` of this rank and the number of ranks.
pub(crate) fn start(place: Option<(usize, usize)>) -> Result<()> {
    let create = || {
        let Some(path) = std::env::var_os("HETERO_TRACE").filter(|it| !it.is_empty()) else {
            return Ok(None);
        };
        let launched = place.or_else(placement::rank_and_size);
        let (rank, ranks) = launched.unwrap_or((0, 1));
        ORIGIN.store(now() - 1, Relaxed);
        let mut recorder = Recorder::create(Path::new(&path), rank as u64, ranks as u64)?;
        // Under a launcher that is not known, only MPI will tell that this is not rank 0.
        launched.map_or(Ok(()), |place| settle(&mut recorder, place))?;
        // SAFETY: the function touches only statics that are never destroyed.
        unsafe { libc::atexit(end) };
        IS_ON.store(true, Relaxed);
        Ok(Some(Mutex::new(recorder)))
    };
    RECORDER.get_or_init(create).as_ref().map_err(Clone::clone)?;
    place.and_then(|place| with(|recorder| settle(recorder, place))).unwrap_or(Ok(()))
}

fn settle(Recorder { part, .. }: &mut Recorder, (rank, ranks): (usize, usize)) -> Result<()> {
    (part.header.rank, part.header.ranks) = (rank as u64, ranks as u64);
    part.write_header();
    part.take_name().map_err(|cause| error!(System, "HETERO_TRACE: {cause}"))
}

/// Notes that the program has ended by itself. What a library then takes to shut down does not count.
pub(crate) extern "C" fn end() {
    with(|Recorder { part, .. }| {
        part.header.ended = if part.header.ended > 0 { part.header.ended } else { now() };
        part.write_header();
        // The part is found under its own name too.
        let _ = part.take_name();
    });
}

#[inline(always)]
pub(crate) fn is_on() -> bool {
    IS_BUILT_IN && IS_ON.load(Relaxed)
}

/// `Instant` takes half as long again.
#[inline]
pub(crate) fn now() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes one `timespec`.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64 - ORIGIN.load(Relaxed)
}

#[inline(always)]
fn with<R>(work: impl FnOnce(&mut Recorder) -> R) -> Option<R> {
    let recorder = RECORDER.get()?.as_ref().ok()?.as_ref()?;
    Some(work(&mut recorder.lock().unwrap_or_else(PoisonError::into_inner)))
}

/// An event of this thread, which ends when this is dropped. It holds the frame around it.
pub(crate) struct Within(Option<Frame>);

#[inline(always)]
pub(crate) fn enter(kind: Kind, name: &'static str, location: Option<Caller>) -> Option<Within> {
    #[cold]
    #[inline(never)]
    fn begin(kind: Kind, name: &'static str, location: Option<Caller>) -> Option<Within> {
        Within::begin(Site::new(kind, name, location))
    }
    if is_on() { begin(kind, name, location) } else { None }
}

/// For an algorithm, which on the host may be the first thing that a program does.
pub(crate) fn enter_algorithm(name: &'static str, location: Caller) -> Result<Option<Within>> {
    start(None)?;
    let is_inner = is_on() && current().is_some_and(|it| it.kind == Kind::Algorithm);
    Ok(if is_inner { None } else { enter(Kind::Algorithm, name, Some(location)) })
}

impl Within {
    #[inline(always)]
    pub fn begin(mut site: Site) -> Option<Self> {
        let (outer, track) = (FRAME.get(), TRACK.with(|it| *it));
        site.location = outer.and_then(|it| it.site.location).or(site.location);
        let open = with(|recorder| {
            let slot = recorder.site(site);
            recorder.open(slot, Event { track, ..Event::new(site.kind, now()) })
        })?;
        FRAME.set(Some(Frame { site, open, inner: 0 }));
        Some(Self(outer))
    }
}

impl Drop for Within {
    #[inline(never)]
    fn drop(&mut self) {
        let Some(Frame { open, inner, .. }) = FRAME.get() else { return };
        let end = now();
        with(|recorder| recorder.close(open, end, inner));
        FRAME.set(self.0.map(|outer| Frame { inner: outer.inner + (end - open.start), ..outer }));
    }
}

/// The site of the event that this thread is in.
pub(crate) fn current() -> Option<Site> {
    FRAME.get().map(|it| it.site)
}

/// Tells whom the current call is about, which is known even if no message ever comes.
pub(crate) fn address(peer: Option<u32>, tag: Option<u32>) {
    let address = |it: &mut Event| (it.peer, it.tag) = (peer.unwrap_or(NONE), tag.unwrap_or(NONE));
    with(|recorder| recorder.amend(FRAME.get().and_then(|it| it.open.slot), address));
}

/// Adds a message or a meeting, of elements of the type `name`, to the current call.
pub(crate) fn mark(event: Event, name: &'static str) {
    let (frame, track) = (FRAME.get(), TRACK.with(|it| *it));
    with(|recorder| {
        let site = recorder.site(Site::new(event.kind, name, None));
        recorder.put(site, Event { track, ..event });
        frame.inspect(|it| recorder.add_bytes(it.open, event.bytes));
        if event.kind == Kind::Sent {
            recorder.add_to_peer(event.peer, event.bytes);
        }
    });
}

/// Counts bytes that a collective takes to one rank.
pub(crate) fn add_to_peer(peer: u32, bytes: u64) {
    with(|recorder| recorder.add_to_peer(peer, bytes));
}

/// Begins an event that is in no thread's nest, such as a command on the stream of this `track`.
pub(crate) fn open(site: Site, track: u16, start: u64, bytes: u64) -> Option<Open> {
    with(|recorder| {
        let slot = recorder.site(site);
        let open = recorder.open(slot, Event { track, bytes, ..Event::new(site.kind, start) });
        recorder.add_bytes(open, bytes);
        open
    })
}

pub(crate) fn close(open: Open, end: u64) {
    with(|recorder| recorder.close(open, end, 0));
}

/// A phase of the program, from [`span`] until this is dropped.
#[derive(Debug)]
#[must_use = "a span ends when it is dropped: keep it with `let _phase = ...`"]
pub struct Span(Option<Open>);

/// Marks a phase in the trace, if the program is traced, until the result is dropped.
///
/// ```
/// let _phase = hetero::span("assemble");
/// ```
///
/// # Panics
///
/// If this is the program's first use of hetero, and `HETERO_TRACE` names a file that cannot be written.
#[track_caller]
pub fn span(name: impl AsRef<str>) -> Span {
    if let Err(error) = start(None) {
        panic!("{error}");
    }
    let (site, name) =
        (Site::new(Kind::Span, "other spans", Some(Location::caller())), name.as_ref());
    Span(with(|recorder| {
        let slot = recorder.named_site(site, name);
        recorder.open(slot, Event::new(Kind::Span, now()))
    }))
}

impl Drop for Span {
    fn drop(&mut self) {
        self.0.inspect(|open| close(*open, now()));
    }
}
