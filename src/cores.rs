//! Runs work on every core, with an outcome that does not depend on the number of cores.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

/// The stack size in bytes, which is what a main thread has on most systems.
const STACK: usize = 8 << 20;

pub fn count() -> usize {
    rayon::current_num_threads()
}

/// Does `work` for each item. The results are in the order of `items`.
pub fn map<'a, T: Sync, U: Send>(items: &'a [T], work: impl Fn(&'a T) -> U + Sync) -> Vec<U> {
    items.par_iter().map(&work).collect()
}

/// The error is that of the first item that has one, so the same input always gets the same message.
pub fn try_map<'a, T: Sync, U: Send, E: Send>(
    items: &'a [T],
    work: impl Fn(&'a T) -> Result<U, E> + Sync,
) -> Result<Vec<U>, E> {
    map(items, work).into_iter().collect()
}

/// Does `work` for each number below `count`. The results are in order.
pub fn each<U: Send>(count: usize, work: impl Fn(usize) -> U + Sync) -> Vec<U> {
    (0..count).into_par_iter().map(&work).collect()
}

/// Does long `work` on a thread of its own, so that the caller's thread can go on serving other futures.
///
/// Unlike a task on the runtime's blocking pool, it is not waited for when the program ends.
pub async fn in_background<U: Send + 'static>(work: impl FnOnce() -> U + Send + 'static) -> U {
    let (sender, receiver) = tokio::sync::oneshot::channel();
    std::thread::Builder::new()
        .stack_size(STACK)
        .spawn(move || drop(sender.send(work())))
        .expect("a thread can be started");
    receiver.await.expect("the work does not panic")
}

/// As [`map`], for a few long tasks that themselves use every core at times.
///
/// Each task runs on a thread outside the pool. A pool thread that waits takes over other work, and
/// a whole long task taken over in that way would hold up the one that was waiting.
pub fn on_threads<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
    let next = AtomicUsize::new(0);
    let take = || {
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else {
                return done;
            };
            done.push((index, work(item)));
        }
    };
    let mut done: Vec<(usize, U)> = std::thread::scope(|scope| {
        let start = |_| {
            std::thread::Builder::new()
                .stack_size(STACK)
                .spawn_scoped(scope, take)
                .expect("a thread can be started")
        };
        let threads: Vec<_> = (0..items.len().min(count() + 1)).map(start).collect();
        threads
            .into_iter()
            .flat_map(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic)))
            .collect()
    });
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, outcome)| outcome).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn background_work_leaves_the_callers_thread_free() {
        let (sender, receiver) = std::sync::mpsc::channel();
        let waiting = in_background(move || receiver.recv());
        let (received, sent) = tokio::join!(biased; waiting, async { sender.send(7) });
        assert_eq!((received, sent), (Ok(7), Ok(())));
    }
}
