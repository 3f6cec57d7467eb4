//! Drivers crash if the process ends while their threads still compile or run a kernel. A queue
//! waits when it is dropped. For one that never is, each thread waits when it ends.
//!
//! `atexit` would be too late: by then, the driver's compiler has freed some of its own statics.

use std::cell::RefCell;
use std::sync::{Arc, Weak};

use super::{Handle, call};

/// The queues that a thread has launched on.
struct Used(Vec<Weak<Handle>>);

thread_local! {
    static USED: RefCell<Used> = const { RefCell::new(Used(Vec::new())) };
}

impl Drop for Used {
    fn drop(&mut self) {
        for queue in self.0.iter().filter_map(Weak::upgrade) {
            let _ = call!(clFinish(queue.0));
        }
    }
}

#[inline]
pub fn wait_at_end_of_thread(queue: &Arc<Handle>) {
    // This fails only in a destructor that runs after ours.
    let _ = USED.try_with(|used| {
        let Used(queues) = &mut *used.borrow_mut();
        if !queues.iter().any(|known| known.as_ptr() == Arc::as_ptr(queue)) {
            queues.retain(|known| known.strong_count() > 0);
            queues.push(Arc::downgrade(queue));
        }
    });
}
