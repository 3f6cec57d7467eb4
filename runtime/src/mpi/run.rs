//! The life of a rank: MPI starts, the program runs, and MPI ends or the whole job does.

use std::any::Any;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};
use std::process;
use std::sync::atomic::{AtomicBool, Ordering};

use super::guard::ending::{self, fail};
use super::session::Session;
use super::sys::{communicator, environment};
use super::{Comm, Wire};
use crate::datatype::Sealed;
use crate::error::{Result, ensure, error};
use crate::host::{placement, settings};
use crate::trace::{self, Kind};

/// The exit code of a Rust program that panics.
const PANICKED: i32 = 101;

/// What the main function of a rank may return: `()`, or a `Result` of `()`.
#[diagnostic::on_unimplemented(message = "a rank must return `()` or `Result<(), impl Display>`")]
pub trait Outcome: Sealed {
    #[doc(hidden)]
    fn failure(self) -> Option<String>;
}

impl Sealed for () {}

impl Outcome for () {
    fn failure(self) -> Option<String> {
        None
    }
}

impl<E> Sealed for Result<(), E> {}

impl<E: Display> Outcome for Result<(), E> {
    fn failure(self) -> Option<String> {
        // The alternate form makes `anyhow` show its causes, and hetero leave out the rank.
        self.err().map(|error| format!("{error:#}"))
    }
}

/// Starts MPI, calls `main` with the communicator of all ranks, and ends MPI.
///
/// This is what [`#[hetero::main]`](crate::main) calls. If `main` panics or returns an error, the
/// rank and the cause are printed and the whole job ends, so that no other rank waits for ever.
/// Without a launcher, the program is a job of one rank.
pub fn run<R: Outcome>(main: impl FnOnce(&Comm) -> R) {
    let world = start().unwrap_or_else(|error| {
        eprintln!("error: {error}");
        process::exit(1)
    });
    // What it holds ends with MPI.
    let (session, world) = (world.session(), std::mem::ManuallyDrop::new(world));
    match panic::catch_unwind(AssertUnwindSafe(|| main(&world).failure())) {
        Ok(None) => {
            let _traced = trace::enter(Kind::Wait, "the end of the job", None);
            ending::finish(session);
        }
        Ok(Some(error)) => fail(session, &error, 1),
        Err(panic) => fail(session, &format!("panicked: {}", panic_message(&*panic)), PANICKED),
    }
    trace::end();
    // SAFETY: every handle borrows `world`, and `main` could not keep the borrow.
    if let Err(error) = unsafe { environment::finalize() } {
        fail(session, &error.to_string(), 1);
    }
}

fn start() -> Result<Comm> {
    // MPI's own test would let two threads through at once.
    static STARTED: AtomicBool = AtomicBool::new(false);
    ensure!(
        !STARTED.swap(true, Ordering::Relaxed),
        InvalidInput,
        "a process can run MPI only once"
    );

    let wire =
        settings::choice("HETERO_WIRE", &[("packed", Wire::Packed), ("typed", Wire::Typed)])?;
    placement::share_cores()?;
    environment::initialize()?;
    let world = Comm::ours(Session::get()?, communicator::world(), wire.unwrap_or(Wire::Packed))?;
    match placement::launched() {
        Some((launcher, ranks)) if ranks > 1 && world.size() == 1 => Err(error!(
            Mismatch,
            "{launcher} started {ranks} ranks, but this program is linked to {}, which cannot find the others\n\
             help: start it with that library's own launcher, as `cargo hetero run` does",
            environment::library()
        )),
        _ => Ok(world),
    }
}

fn panic_message(panic: &(dyn Any + Send)) -> &str {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    formatted.or(panic.downcast_ref().copied()).unwrap_or("(not with text)")
}
