//! A card's primary context, and the fault that has ended it.

use std::env;
use std::ffi::c_int;
use std::marker::PhantomData;
use std::ptr::null_mut;
use std::sync::{Arc, Mutex, OnceLock};

use super::libraries::{Code, Driver, Raw, call, driver};
use super::lock;
use crate::Error;
use crate::error::{Result, error};

/// The errors that a context does not recover from: a kernel's crashes, and the hardware's.
const FATAL: [Code; 13] = [214, 220, 226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721];

/// The context that cuBLAS and all other users of CUDA's runtime share. It is never released, since
/// their memory may outlive hetero's devices.
pub(super) struct Context {
    pub raw: Raw,
    pub card: c_int,
    driver: &'static Driver,
    fault: OnceLock<Error>,
    suspects: Mutex<Suspects>,
    /// Whether the driver has been told to run each kernel before its launch returns.
    launches_wait: bool,
}

/// The users' kernels that may not have finished, each once for its stream.
#[derive(Default)]
struct Suspects {
    all: Vec<Suspect>,
    launches: u64,
}

struct Suspect {
    stream: Raw,
    kernel: Arc<str>,
    /// The number of its last launch, among those of the context.
    launch: u64,
}

// SAFETY: any thread may make a context current.
unsafe impl Send for Context {}
// SAFETY: the driver's calls are thread-safe.
unsafe impl Sync for Context {}

impl Context {
    pub fn of(card: c_int) -> Result<&'static Self> {
        static ALL: Mutex<Vec<&Context>> = Mutex::new(Vec::new());
        let mut all = lock(&ALL);
        if let Some(known) = all.iter().find(|it| it.card == card) {
            return Ok(known);
        }
        let (driver, mut raw) = (&driver()?.0, null_mut());
        // SAFETY: the card is one of the driver's.
        unsafe { call!(driver, cuDevicePrimaryCtxRetain(&mut raw, card))? };
        let launches_wait = env::var_os("CUDA_LAUNCH_BLOCKING").is_some_and(|it| it == "1");
        let (fault, suspects) = Default::default();
        let context = Self { raw, card, driver, fault, suspects, launches_wait };
        Ok(all.push_mut(Box::leak(Box::new(context))))
    }

    /// Makes it this thread's context for a while, and so leaves other code the one that it chose.
    #[inline]
    pub fn enter(&'static self) -> Result<Current> {
        if let Some(fault) = self.fault.get() {
            return Err(fault.clone());
        }
        // SAFETY: the context is alive.
        unsafe { call!(self.driver, cuCtxPushCurrent_v2(self.raw))? };
        Ok(Current(self, PhantomData))
    }

    /// Gives this thread the context if it has none, as CUDA's runtime does. MPI needs one even to
    /// receive into the host's memory, if the sender's is a card's.
    pub fn make_default(&self) -> Result<()> {
        let mut current = null_mut();
        // SAFETY: the context is alive for good.
        unsafe {
            call!(self.driver, cuCtxGetCurrent(&mut current))?;
            if current.is_null() { call!(self.driver, cuCtxSetCurrent(self.raw)) } else { Ok(()) }
        }
    }

    /// Remembers the first fault.
    #[cold]
    fn blame(&self, code: Code) -> Error {
        let describe = || {
            let mut names =
                Vec::from_iter(lock(&self.suspects).all.iter().map(|it| it.kernel.clone()));
            names.sort();
            names.dedup();
            let (culprit, help) = match &names[..] {
                [] => ("a kernel of other code, or of an algorithm,".into(), ""),
                [only] => (format!("the kernel `{only}`"), ""),
                several => (
                    format!("one of the kernels `{}`", several.join("`, `")),
                    "\nhelp: set CUDA_LAUNCH_BLOCKING=1 to learn which",
                ),
            };
            let cause = self.driver.describe(code);
            error!(
                Fault,
                "{culprit} failed with {cause}, so this process cannot use the card again{help}"
            )
        };
        self.fault.get_or_init(describe).clone()
    }
}

/// A context that is current on this thread.
pub(super) struct Current(&'static Context, PhantomData<Raw>);

impl Current {
    #[inline]
    pub fn driver(&self) -> &Driver {
        self.0.driver
    }

    #[inline]
    pub fn check(&self, function: &str, code: Code) -> Result<()> {
        match code {
            0 => Ok(()),
            _ if FATAL.contains(&code) => Err(self.0.blame(code)),
            _ => self.0.driver.check(function, code),
        }
    }

    /// Has `launch` queue a user's `kernel`, which a fault may then be blamed on.
    #[inline]
    pub fn watch(
        &self,
        stream: Raw,
        kernel: &Arc<str>,
        launch: impl FnOnce() -> Code,
    ) -> Result<()> {
        // The lock spans the launch, so that a wait on another thread sees both or neither.
        let (mut suspects, code) = (lock(&self.0.suspects), launch());
        let may_be_at_fault = if self.0.launches_wait { FATAL.contains(&code) } else { code == 0 };
        if may_be_at_fault {
            let Suspects { all, launches } = &mut *suspects;
            *launches += 1;
            match all.iter_mut().find(|it| it.stream == stream && it.kernel == *kernel) {
                Some(known) => known.launch = *launches,
                None => all.push(Suspect { stream, kernel: kernel.clone(), launch: *launches }),
            }
        }
        drop(suspects);
        self.check("cuLaunchKernel", code)
    }

    /// Waits for a stream, or for all, and clears the kernels that have run there.
    ///
    /// # Safety
    ///
    /// The stream must be one of this context's.
    pub unsafe fn wait(&self, stream: Option<Raw>) -> Result<()> {
        let awaited = lock(&self.0.suspects).launches;
        // SAFETY: the caller's promise.
        unsafe {
            match stream {
                Some(stream) => call!(self, cuStreamSynchronize(stream))?,
                None => call!(self, cuCtxSynchronize())?,
            }
        }
        let has_run =
            |it: &Suspect| it.launch <= awaited && stream.is_none_or(|own| it.stream == own);
        lock(&self.0.suspects).all.retain(|it| !has_run(it));
        Ok(())
    }
}

impl Drop for Current {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: this thread has pushed a context.
        unsafe { (self.0.driver.cuCtxPopCurrent_v2)(&mut null_mut()) };
    }
}
