//! Live: answers from the store where it can, and otherwise asks the request's agent and records.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use tokio::sync::Semaphore;

use super::{Answering, Backend, Call, Unanswered, Why};
use crate::config::Config;
use crate::envelope::store::Store;
use crate::envelope::{Envelope, Key};
use crate::error::Error;

pub struct Live {
    store: Store,
    agents: Vec<(String, Arc<dyn Backend>)>,
    tuning_seats: Arc<Semaphore>,
    review_seats: Arc<Semaphore>,
    pauses: Vec<Duration>,
    /// One lock for each key, so that two identical requests are one call.
    turns: Mutex<HashMap<Key, Arc<tokio::sync::Mutex<()>>>>,
    stopped: OnceLock<Error>,
    recorded: AtomicUsize,
    progress: Box<dyn Fn(&str) + Send + Sync>,
}

impl Live {
    pub fn new(
        store: Store,
        agents: Vec<(String, Arc<dyn Backend>)>,
        config: &Config,
        jobs: Option<u16>,
        progress: impl Fn(&str) + Send + Sync + 'static,
    ) -> Self {
        let shared = jobs.map(|jobs| Arc::new(Semaphore::new(jobs.into())));
        let seats = |workers: u16| shared.clone().unwrap_or_else(|| Arc::new(Semaphore::new(workers.into())));
        let first_pause = Duration::from_secs(config.backend.retry_delay.into());
        Self {
            store,
            agents,
            tuning_seats: seats(config.concurrency.extraction_workers.get()),
            review_seats: seats(config.concurrency.review_workers.get()),
            pauses: (0..config.backend.retries).map(|retry| first_pause * (1 << retry.min(6))).collect(),
            turns: Mutex::default(),
            stopped: OnceLock::new(),
            recorded: AtomicUsize::new(0),
            progress: Box::new(progress),
        }
    }

    /// How many new answers this run saved.
    pub fn recorded(&self) -> usize {
        self.recorded.load(Ordering::Relaxed)
    }

    async fn stored_or_recorded(&self, call: &Call) -> Result<Envelope, Unanswered> {
        let turn =
            Arc::clone(self.turns.lock().expect("no holder of the lock panics").entry(call.key.clone()).or_default());
        let _turn = turn.lock().await;
        if let Some(envelope) = self.store.get(&call.key)? {
            return Ok(envelope);
        }
        let seats =
            if matches!(&*call.request.role, "review" | "judge") { &self.review_seats } else { &self.tuning_seats };
        let _seat = seats.acquire().await.expect("the semaphore is never closed");
        let envelope = self.ask_until_answered(call).await?;
        if *envelope.key() != call.key {
            return Err(Unanswered::fatal(format!("{}: the agent answered another request", call.slot)));
        }
        let envelope = self.store.publish(envelope)?;
        self.recorded.fetch_add(1, Ordering::Relaxed);
        (self.progress)(&format!("recorded {}", call.slot));
        Ok(envelope)
    }

    async fn ask_until_answered(&self, call: &Call) -> Result<Envelope, Unanswered> {
        let name = &call.request.agent;
        let unknown = || Error::unknown("agent", name, self.agents.iter().map(|(known, _)| known.as_str()));
        let (_, agent) = self.agents.iter().find(|(known, _)| known == name).ok_or_else(unknown)?;
        let mut pauses = self.pauses.iter();
        loop {
            if let Some(error) = self.stopped.get() {
                return Err(error.clone().into());
            }
            match (agent.answer(call).await, pauses.next()) {
                (Err(Unanswered(Why::Transient(cause))), Some(pause)) => {
                    (self.progress)(&format!("{}: {cause}; trying again in {} s", call.slot, pause.as_secs()));
                    tokio::time::sleep(*pause).await;
                }
                (outcome, _) => return outcome,
            }
        }
    }
}

impl Backend for Live {
    fn answer<'a>(&'a self, call: &'a Call) -> Answering<'a> {
        Box::pin(async move {
            let outcome = self.stored_or_recorded(call).await;
            if let Err(Unanswered(Why::Fatal(error))) = &outcome {
                self.stopped.get_or_init(|| error.clone());
            }
            outcome
        })
    }
}
