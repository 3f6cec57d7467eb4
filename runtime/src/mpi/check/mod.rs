//! Check mode: a thread that says what a rank is waiting for. Other checks are always on.

use std::fmt::Display;
use std::io::Write;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(3);

/// When the present wait began, and what to print if it lasts.
type Slot = Mutex<Option<(Instant, String)>>;

pub struct Watch(Arc<Slot>);

pub struct Watching<'a>(&'a Watch);

impl Watch {
    pub fn spawn() -> Self {
        let slot = Arc::new(Slot::default());
        let watched = Arc::clone(&slot);
        thread::spawn(move || {
            loop {
                thread::sleep(PATIENCE / 10);
                let mut slot = watched.lock().unwrap_or_else(PoisonError::into_inner);
                if let Some((_, line)) = slot.take_if(|(since, _)| since.elapsed() >= PATIENCE) {
                    // One write keeps the ranks' lines whole.
                    let _ = std::io::stderr().write_all(line.as_bytes());
                }
            }
        });
        Self(slot)
    }

    #[cold]
    pub fn start(&self, call: &dyn Display, awaited: &dyn Display) -> Watching<'_> {
        let line = format!("{call}: has waited {} s for {awaited}\n", PATIENCE.as_secs());
        self.set(Some((Instant::now(), line)));
        Watching(self)
    }

    fn set(&self, wait: Option<(Instant, String)>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = wait;
    }
}

impl Drop for Watching<'_> {
    fn drop(&mut self) {
        self.0.set(None);
    }
}
