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
