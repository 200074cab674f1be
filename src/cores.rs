//! Work on every core whose outcome does not depend on how many there are.

use rayon::prelude::*;

/// In the order of `items`.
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

/// For each number below `count`, in order.
pub fn each<U: Send>(count: usize, work: impl Fn(usize) -> U + Sync) -> Vec<U> {
    (0..count).into_par_iter().map(&work).collect()
}
