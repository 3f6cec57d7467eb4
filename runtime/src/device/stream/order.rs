//! Keeps the program's order among the commands that use one object on several streams.
//!
//! Each command leaves a mark on what it used, and a later command of another stream that conflicts
//! with it has its own stream wait for that mark. None of this runs until a second stream is made.

use std::ops::Deref;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use crate::device::backend::{Event, Handle};
use crate::device::lock;
use crate::{Device, Result};

/// What the streams of one device know together.
#[derive(Default)]
pub(in crate::device) struct Order {
    is_kept: AtomicBool,
    /// Stands for all commands before the second stream was made.
    beginning: Mutex<Option<Mark>>,
    /// Held from a mark's making until it is left, so that none replaces a later one of its stream.
    marking: Mutex<()>,
}

/// A point in a stream.
#[derive(Clone, Debug)]
struct Mark {
    stream: usize,
    event: Arc<Event>,
    writes: bool,
}

/// A driver's object, and the commands that may still be using it.
#[derive(Debug)]
pub(crate) struct Resource {
    handle: Handle,
    /// The last read and write of each stream. `None` if all its uses came before the beginning.
    marks: Mutex<Option<Vec<Mark>>>,
}

/// An object that a command uses, and whether it writes to it.
pub(crate) type Use<'a> = (&'a Resource, bool);

impl Resource {
    /// Follows the commands that set the object up on `device`.
    pub fn new(device: &Device, handle: impl Into<Handle>) -> Self {
        let resource = Self { handle: handle.into(), marks: Mutex::default() };
        drop(Turn { device, uses: [(&resource, true)] });
        resource
    }

    pub fn into_handle(self) -> Handle {
        self.handle
    }
}

impl Deref for Resource {
    type Target = Handle;

    #[inline]
    fn deref(&self) -> &Handle {
        &self.handle
    }
}

/// While this lives, its stream may queue commands on some objects.
#[must_use]
pub(in crate::device) struct Turn<'a, Uses: IntoIterator<Item = Use<'a>> + Clone> {
    device: &'a Device,
    uses: Uses,
}

impl Device {
    /// Precedes the making of a second stream.
    pub(in crate::device) fn keep_order(&self) -> Result<()> {
        let Order { is_kept, beginning, .. } = self.order();
        let mut beginning = lock(beginning);
        if beginning.is_none() {
            // A command that ends without having seen this is before the mark.
            is_kept.store(true, SeqCst);
            let event = Arc::new(self.queue().mark().inspect_err(|_| drop(self.finish()))?);
            *beginning = Some(Mark { stream: self.stream_id(), event, writes: true });
        }
        Ok(())
    }

    /// Has this stream wait for what other streams do with the objects.
    #[inline]
    pub(in crate::device) fn turn<'a, Uses>(&'a self, uses: Uses) -> Result<Turn<'a, Uses>>
    where
        Uses: IntoIterator<Item = Use<'a>> + Clone,
    {
        if self.order().is_kept.load(SeqCst) {
            uses.clone().into_iter().try_for_each(|it| self.follow_others(it))?;
        }
        Ok(Turn { device: self, uses })
    }

    /// Has this stream wait for the others, before foreign code uses the object on it.
    pub(in crate::device) fn claim(&self, resource: Option<&Resource>) {
        // If the stream cannot wait, it is broken, and that code fails too.
        drop(self.turn(resource.map(|it| (it, true))));
    }

    fn follow_others(&self, (resource, writes): Use) -> Result<()> {
        let mut marks = lock(&resource.marks);
        let marks =
            marks.get_or_insert_with(|| Vec::from_iter(lock(&self.order().beginning).clone()));
        let conflicts = |it: &Mark| it.stream != self.stream_id() && (writes || it.writes);
        marks.retain(|it| !conflicts(it) || !it.event.has_passed());
        marks.iter().filter(|it| conflicts(it)).try_for_each(|it| self.queue().follow(&it.event))
    }

    fn leave_marks(&self, uses: &mut dyn Iterator<Item = Use>) {
        let _in_order = lock(&self.order().marking);
        let Ok(event) = self.queue().mark().map(Arc::new) else {
            // Finished commands need no mark. If this fails too, so will the next call.
            return drop(self.finish());
        };
        let stream = self.stream_id();
        for (resource, writes) in uses {
            let mut marks = lock(&resource.marks);
            // A first mark also stands for all earlier uses, which were on this stream.
            let (writes, marks) = (writes || marks.is_none(), marks.get_or_insert_default());
            let is_outdated = |it: &Mark| match it.stream == stream {
                true => writes || !it.writes,
                false => it.event.has_passed(),
            };
            marks.retain(|it| !is_outdated(it));
            marks.push(Mark { stream, event: event.clone(), writes });
        }
    }
}

impl<'a, Uses: IntoIterator<Item = Use<'a>> + Clone> Drop for Turn<'a, Uses> {
    #[inline]
    fn drop(&mut self) {
        if self.device.order().is_kept.load(SeqCst) {
            self.device.leave_marks(&mut self.uses.clone().into_iter());
        }
    }
}
