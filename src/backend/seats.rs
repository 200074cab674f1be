//! The limit on calls in flight, and who is next.

use tokio::sync::{Mutex, Semaphore, SemaphorePermit};

pub struct Seats {
    free: Semaphore,
    /// Ordinary calls pass it one at a time, so an urgent call has at most one of them ahead of it.
    turnstile: Mutex<()>,
}

impl Seats {
    pub fn new(count: u16) -> Self {
        Self {
            free: Semaphore::new(count.into()),
            turnstile: Mutex::new(()),
        }
    }

    pub async fn take(&self, is_urgent: bool) -> SemaphorePermit<'_> {
        let _in_line = if is_urgent {
            None
        } else {
            Some(self.turnstile.lock().await)
        };
        self.free
            .acquire()
            .await
            .expect("the semaphore is never closed")
    }
}
