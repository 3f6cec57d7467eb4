//! Collectives that go on during any wait. Those of one communicator take turns, in the order of
//! their calls, so they meet the other ranks' exchanges just as blocking ones would.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use crate::Result;
use crate::mpi::guard::presence::Vigil;
use crate::mpi::session::Session;
use crate::mpi::wire::channel::Channel;

/// It owns all memory that MPI is given, and is never dropped before it ends.
type Task = Pin<Box<dyn Future<Output = ()>>>;

#[derive(Default)]
pub struct Tasks {
    queues: RefCell<Vec<(Rc<Channel>, VecDeque<Task>)>>,
    count: Cell<usize>,
}

impl Tasks {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.count.get() == 0
    }

    /// Adds a task, and takes it as far as it can go.
    pub fn start(&self, channel: &Rc<Channel>, task: impl Future<Output = ()> + 'static) {
        let mut queues = self.queues.borrow_mut();
        let known = queues.iter().position(|(it, _)| Rc::ptr_eq(it, channel));
        let at = known.unwrap_or_else(|| {
            queues.push((Rc::clone(channel), VecDeque::new()));
            queues.len() - 1
        });
        queues[at].1.push_back(Box::pin(task));
        [&self.count, &channel.tasks].iter().for_each(|it| it.update(|count| count + 1));
        drop(queues);
        self.advance();
    }

    /// Says whether a task has ended.
    #[inline(never)]
    pub fn advance(&self) -> bool {
        let (before, context) = (self.count.get(), &mut Context::from_waker(Waker::noop()));
        self.queues.borrow_mut().retain_mut(|(channel, queue)| {
            while queue.pop_front_if(|task| task.as_mut().poll(context).is_ready()).is_some() {
                [&self.count, &channel.tasks].iter().for_each(|it| it.update(|count| count - 1));
            }
            !queue.is_empty()
        });
        self.count.get() < before
    }
}

impl Session {
    /// Waits for the tasks of a channel, or of all.
    #[cold]
    pub fn finish_tasks(&self, channel: Option<&Channel>) -> Result<()> {
        let count = channel.map_or(&self.tasks.count, |it| &it.tasks);
        self.wait(None, || Ok((count.get() == 0).then_some(())), || Ok(()))
    }
}

/// Polls `ready` until it has a result, or `peer` is found to be gone.
pub async fn until<R>(
    channel: &Channel,
    peer: usize,
    mut ready: impl FnMut() -> Result<Option<R>>,
) -> Result<R> {
    let mut vigil = Vigil::default();
    let mut look = move || match ready()? {
        None if vigil.is_overdue() => channel.check_present(Some(peer)).map(|()| None),
        found => Ok(found),
    };
    std::future::poll_fn(move |_| look().transpose().map_or(Poll::Pending, Poll::Ready)).await
}
