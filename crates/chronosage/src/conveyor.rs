//! Work on a stream: one thread reads, all threads work, and the results come out in order.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Mutex, PoisonError};

use crate::error::Result;

/// `feed` sends the jobs. Only a few are under way at once, so memory does not grow with their number.
pub fn run<Job: Send, Done: Send>(
    feed: impl FnOnce(&mut dyn FnMut(Job) -> Result<()>) -> Result<()>,
    work: impl Fn(Job) -> Done + Sync,
    mut take: impl FnMut(Done) -> Result<()>,
) -> Result<()> {
    let (work, most) = (&work, 3 * rayon::current_num_threads() - 2);
    rayon::in_place_scope_fifo(|scope| {
        let mut pending = VecDeque::new();
        feed(&mut |job| {
            let (sender, receiver) = channel();
            scope.spawn_fifo(move |_| drop(sender.send(work(job))));
            pending.push_back(receiver);
            pending.drain(..usize::from(pending.len() >= most)).try_for_each(|oldest| take(wait(&oldest)))
        })?;
        pending.iter().try_for_each(|receiver| take(wait(receiver)))
    })
}

/// Helps with the jobs while there are any to start.
fn wait<Done>(receiver: &Receiver<Done>) -> Done {
    loop {
        if let Ok(done) = receiver.try_recv() {
            return done;
        }
        if rayon::yield_now() != Some(rayon::Yield::Executed) {
            return receiver.recv().expect("a job sends its result");
        }
    }
}

/// A value for each thread of the pool.
pub struct PerThread<T>(Vec<Mutex<T>>);

impl<T> PerThread<T> {
    pub fn new(make: impl Fn() -> T) -> Self {
        Self((0..rayon::current_num_threads()).map(|_| Mutex::new(make())).collect())
    }

    /// `work` gets the thread's number and value. It must start no parallel work of its own.
    pub fn with<R>(&self, work: impl FnOnce(usize, &mut T) -> R) -> R {
        let thread = rayon::current_thread_index().unwrap_or(0);
        work(thread, &mut self.0[thread].lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn into_values(self) -> impl Iterator<Item = T> {
        self.0.into_iter().map(|value| value.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}
