//! Limits how many calls are in flight at once, and lets urgent calls go first.

use tokio::sync::{Mutex, Semaphore, SemaphorePermit};

pub struct CallLimiter {
    permits: Semaphore,
    /// An ordinary call holds this lock while it waits for a permit. So only one of them waits on
    /// the semaphore at a time, and an urgent call has at most that one ahead of it.
    ordinary_queue: Mutex<()>,
}

impl CallLimiter {
    pub fn new(count: u16) -> Self {
        Self {
            permits: Semaphore::new(count.into()),
            ordinary_queue: Mutex::new(()),
        }
    }

    pub async fn acquire(&self, is_urgent: bool) -> SemaphorePermit<'_> {
        let _first_in_queue = if is_urgent {
            None
        } else {
            Some(self.ordinary_queue.lock().await)
        };
        self.permits
            .acquire()
            .await
            .expect("the semaphore is never closed")
    }
}
