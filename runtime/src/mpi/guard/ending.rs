//! The end of a rank: it waits for the others, and the job fails if a message was not received.

use std::cell::{Cell, RefCell};
use std::io::{self, Write};
use std::rc::Rc;
use std::time::{Duration, Instant};
use std::{process, thread};

use crate::error::{Result, ensure, error};
use crate::host::placement;
use crate::mpi::collective::agreement::sum_at_end;
use crate::mpi::session::Session;
use crate::mpi::sys::message::{self, Arrival, Envelope, Matched};
use crate::mpi::sys::{communicator, environment};
use crate::mpi::wire::channel::Channel;
use crate::mpi::wire::label::Kind;
use crate::mpi::wire::letter::Letter;
use crate::mpi::wire::receipt::Claim;

/// How long messages get to arrive, once all ranks have ended.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Ledger {
    /// Those sent less those arrived, which add up to zero over all ranks when none is on its way.
    letters: Balance,
    /// The same for hetero's own notes, whose loss is no fault of the program's.
    pub notes: Balance,
    /// The first letter that nothing received, and how many there are.
    unreceived: RefCell<Option<(String, usize)>>,
    has_ended: Cell<bool>,
    /// Whether the library has a collective that will never end, after which it cannot free anything.
    pub is_stuck: Cell<bool>,
}

#[derive(Default)]
pub struct Balance(Cell<i64>);

impl Balance {
    #[inline]
    pub fn add(&self, change: i64) {
        self.0.set(self.0.get() + change);
    }
}

impl Ledger {
    #[inline]
    pub fn of(&self, kind: Kind) -> &Balance {
        if let Kind::Go | Kind::Name = kind { &self.notes } else { &self.letters }
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended.get()
    }
}

impl Channel {
    /// Notes and drains the messages that have come, now that the program will receive no more.
    pub fn sweep(&self) -> Result<()> {
        let session = self.session;
        let discard = |letter: Box<Letter>| {
            let Arrival { source, tag, .. } = letter.arrival;
            let name = letter.fingerprint.map(|it| format!(", of `{}`s", session.names.of(it)));
            let text = format!("from rank {source} with tag {tag}{}", name.unwrap_or_default());
            session.ledger.unreceived.borrow_mut().get_or_insert((text, 0)).1 += 1;
            Claim::drain(self, letter);
        };
        loop {
            while let Some(letter) = self.mailbox.take(&mut 0, |_| true) {
                discard(letter);
            }
            let listens = self.is_packed.get() || self.mailbox.is_busy();
            if listens && (self.mailbox.serve(self)? || self.mailbox.has_promised()) {
                continue;
            }
            let Some(comm) = self.raw().filter(|_| self.is_ours) else { return Ok(()) };
            let foreign = message::probe(Envelope { comm, rank: None, tag: None })?;
            let Some(Arrival { source, tag, .. }) = foreign else { return Ok(()) };
            let from = self.envelope(source, tag)?;
            let message = (!session.tags.is_reserved(tag)).then(|| Matched::find(from));
            let Some(message) = message.transpose()?.flatten() else { return Ok(()) };
            discard(session.letters.take().typed(message));
        }
    }
}

/// Does nothing the second time.
pub fn finish(session: &'static Session) {
    if session.ledger.has_ended() {
        return;
    }
    let _watching = session.watch.as_ref().map(|watch| {
        watch.start(
            &format_args!("rank {}: the end of MPI", session.rank),
            &"the other ranks to end",
        )
    });
    // A collective that was dropped still takes its part.
    let is_sent = || Ok(session.backlog.is_empty().then_some(()));
    let finished = session.finish_tasks(None).and_then(|()| session.wait(None, is_sent, || Ok(())));
    session.ledger.has_ended.set(true);
    if let Err(error) = finished.and_then(|()| settle(session)) {
        fail(session, &error.to_string(), 1);
    }
}

fn settle(session: &'static Session) -> Result<()> {
    let (ledger, channels) = (&session.ledger, session.channels());
    ensure!(
        !ledger.is_stuck.get(),
        Mismatch,
        "MPI cannot end, since a rank never joined a collective"
    );
    let check_received = || {
        let Some((first, count)) = ledger.unreceived.take() else { return Ok(()) };
        let more = if count > 1 { format!(", and {} more", count - 1) } else { String::new() };
        Err(error!(Mismatch, "never received a message {first}{more}"))
    };
    // Ranks that do not use hetero would never join in.
    let world = channels.iter().find(|it| it.raw() == Some(communicator::world()));
    let Some(world) = world.filter(|it| it.is_packed.get() || it.hidden().is_some()) else {
        return settle_alone(session, &channels).and_then(|()| check_received());
    };

    sum_at_end(world, [0; 5])?;
    let start = Instant::now();
    loop {
        channels.iter().try_for_each(|channel| channel.do_chores())?;
        let [letters, notes, parked, unreceived, are_late] = sum_at_end(
            world,
            [
                ledger.letters.0.get(),
                ledger.notes.0.get(),
                session.parking.free_finished() as i64,
                ledger.unreceived.borrow().is_some().into(),
                (start.elapsed() > GRACE).into(),
            ],
        )?;
        if unreceived > 0 {
            check_received()?;
            // The rank that has it ends the job, which launchers do best before MPI has ended.
            loop {
                thread::park();
            }
        }
        if [letters, notes, parked] == [0; 3] || are_late > 0 {
            let why = "its receiver had dropped the communicator";
            ensure!(letters <= 0, Mismatch, "a message was never received, as {why}");
            return Ok(());
        }
    }
}

/// With no way to ask the other ranks, this one waits until its own messages have moved.
fn settle_alone(session: &Session, channels: &[Rc<Channel>]) -> Result<()> {
    let mut notice = Some(Instant::now() + GRACE);
    loop {
        channels.iter().try_for_each(|channel| channel.sweep())?;
        let is_sending = session.parking.free_finished() > 0
            && !environment::sends_while_ending()
            && session.ledger.unreceived.borrow().is_none();
        if !is_sending && !channels.iter().any(|channel| channel.mailbox.is_filling()) {
            return Ok(());
        }
        if notice.take_if(|due| is_sending && *due < Instant::now()).is_some() {
            eprintln!(
                "rank {}: has ended, and waits for a dropped send to be received",
                session.rank
            );
        }
        thread::yield_now();
    }
}

/// Prints the cause, and ends the whole job so that no other rank waits for ever.
pub fn fail(session: &Session, cause: &str, code: i32) -> ! {
    let _ = io::stdout().flush();
    let _ = io::stderr().write_all(format!("error: rank {}: {cause}\n", session.rank).as_bytes());
    let size = communicator::rank_and_size(communicator::world()).map(|(_, size)| size);
    if placement::launched().is_none() && size.is_ok_and(|size| size == 1) {
        process::exit(code);
    }
    // Launchers drop output that is still on its way when a job is aborted.
    thread::sleep(Duration::from_millis(100));
    environment::abort(code)
}
