//! Live: answers from the store where it can, and otherwise asks the request's agent and records.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::{RwLock, watch};
use tokio::time::Instant;

use super::meter::{Billing, Meter};
use super::seats::Seats;
use super::{Answering, Backend, Call, Unanswered, Why, reply};
use crate::config::{Config, CostReport, Prices};
use crate::envelope::store::Store;
use crate::envelope::{Envelope, Key, claim};
use crate::error::Error;
use crate::model::role::{Pool, Role};
use crate::workspace::limits;

/// How long to wait for a usage limit that does not say when it ends.
const LIMIT_POLL: Duration = Duration::from_secs(15 * 60);

pub type Agents = BTreeMap<String, Arc<dyn Backend>>;

pub enum Event<'a> {
    Recorded { slot: &'a str, spent_usd: f64 },
    Note(String),
}

pub struct Live {
    store: Store,
    agents: Agents,
    pub meter: Meter,
    prices: Prices,
    /// The agents that stop themselves at a budget.
    self_limiting: Vec<String>,
    tuning_seats: Arc<Seats>,
    review_seats: Arc<Seats>,
    pauses: Vec<Duration>,
    longest_wait: Duration,
    stopped: watch::Sender<Option<Error>>,
    /// Held for reading by each answer that is being saved.
    saving: Arc<RwLock<()>>,
    state: Mutex<State>,
    report: Box<dyn Fn(Event) + Send + Sync>,
}

#[derive(Default)]
struct State {
    /// One lock for each key, so that two identical requests are one call.
    turns: HashMap<Key, Arc<tokio::sync::Mutex<()>>>,
    /// By agent, when its rate or usage limit ends.
    resting_until: HashMap<String, Instant>,
    recorded: BTreeSet<Key>,
}

impl Live {
    pub fn new(
        store: Store,
        agents: Agents,
        meter: Meter,
        config: &Config,
        jobs: Option<u16>,
        report: impl Fn(Event) + Send + Sync + 'static,
    ) -> Self {
        let shared = jobs.map(|jobs| Arc::new(Seats::new(jobs)));
        let seats = |workers: u16| {
            shared
                .clone()
                .unwrap_or_else(|| Arc::new(Seats::new(workers)))
        };
        let first_pause = Duration::from_secs(config.backend.retry_delay.into());
        let is_self_limiting =
            |name: &&String| config.agent_properties(name).cost_report == CostReport::Dollars;
        Self {
            self_limiting: agents.keys().filter(is_self_limiting).cloned().collect(),
            store,
            agents,
            meter,
            prices: config.prices.clone(),
            tuning_seats: seats(config.concurrency.extraction_workers.get()),
            review_seats: seats(config.concurrency.review_workers.get()),
            pauses: (0..config.backend.retries)
                .map(|retry| first_pause * (1 << retry.min(6)))
                .collect(),
            longest_wait: Duration::from_secs(config.backend.max_wait.into()),
            stopped: watch::Sender::new(None),
            saving: Arc::default(),
            state: Mutex::default(),
            report: Box::new(report),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no holder of the lock panics")
    }

    /// The answers that this run saved. After an interrupt, it waits for those still being written.
    pub async fn recorded(&self) -> BTreeSet<Key> {
        drop(self.saving.write().await);
        self.state().recorded.clone()
    }

    async fn stored_or_recorded(&self, call: &Call) -> Result<Envelope, Unanswered> {
        let turn = Arc::clone(self.state().turns.entry(call.key.clone()).or_default());
        let _turn = turn.lock().await;
        if let Some(envelope) = self.store.answer_to(&call.key, &call.request)? {
            return Ok(envelope);
        }
        let role = Role::named(&call.request.role);
        let seats = match role.map(|role| role.properties().pool) {
            Some(Pool::Review) => &self.review_seats,
            Some(Pool::Tuning) | None => &self.tuning_seats,
        };
        let is_urgent = role.is_some_and(|role| role.properties().is_urgent);
        let seat = seats.take(is_urgent).await;
        let _claim = claim::take(&self.store, &call.key).await;
        if let Some(envelope) = self.store.get(&call.key)? {
            return Ok(envelope);
        }
        let envelope = self
            .ask_until_answered(call)
            .await
            .inspect_err(|unanswered| self.stop_if_fatal(unanswered))?;
        // The relay and an embedding program's agent read their answers themselves.
        limits::ANSWER
            .check(envelope.response().output.len() as u64)
            .map_err(|error| Unanswered::oversized(&error))?;
        // The next call need not wait for the disk, unless this is a review, whose judge should be next.
        let seat = (role == Some(Role::Review)).then_some(seat);
        let (store, saving) = (
            self.store.clone(),
            Arc::clone(&self.saving).read_owned().await,
        );
        let publishing = tokio::task::spawn_blocking(move || {
            let _saving = saving;
            store.publish_or_rescue(envelope)
        });
        let envelope = publishing
            .await
            .map_err(|error| Unanswered::fatal(error.to_string()))?;
        let envelope = envelope
            .map_err(Unanswered::from)
            .inspect_err(|unanswered| self.stop_if_fatal(unanswered))?;
        drop(seat);
        self.state().recorded.insert(call.key.clone());
        (self.report)(Event::Recorded {
            slot: &call.slot,
            spent_usd: self.meter.spent().known_cost_usd,
        });
        Ok(envelope)
    }

    async fn ask_until_answered(&self, call: &Call) -> Result<Envelope, Unanswered> {
        let (mut pauses, mut waited, agent) =
            (self.pauses.iter(), Duration::ZERO, &call.request.agent);
        loop {
            self.rest(agent).await?;
            let unanswered = match self.send(call).await {
                Ok(envelope) => return Ok(envelope),
                Err(unanswered) => unanswered,
            };
            // What a server says of its limits holds for all calls to it. A mere failure holds for this one.
            let (pause, is_shared) = match &unanswered.why {
                Why::Limited { until, .. } => {
                    let left = until.and_then(|until| {
                        Duration::try_from(until.duration_since(Timestamp::now())).ok()
                    });
                    (
                        left.map_or(LIMIT_POLL, |left| left + Duration::from_secs(1)),
                        true,
                    )
                }
                Why::Transient { pause, .. } => match pauses.next() {
                    Some(backoff) => (pause.unwrap_or_default().max(*backoff), pause.is_some()),
                    None => return Err(unanswered),
                },
                _ => return Err(unanswered),
            };
            waited = waited.saturating_add(pause);
            if is_shared && waited > self.longest_wait {
                let cause = format!(
                    "{unanswered}; waiting {waited:.0?} is more than `backend.max_wait` allows"
                );
                return Err(Unanswered::stop(
                    cause,
                    "run the command again later; finished calls are kept",
                ));
            }
            (self.report)(Event::Note(format!(
                "{}: {unanswered}; trying again in {} s",
                call.slot,
                pause.as_secs()
            )));
            if is_shared {
                let mut state = self.state();
                let until = state
                    .resting_until
                    .entry(agent.clone())
                    .or_insert_with(Instant::now);
                *until = (*until).max(Instant::now() + pause);
            } else {
                self.sleep_until(Instant::now() + pause).await?;
            }
        }
    }

    async fn send(&self, call: &Call) -> Result<Envelope, Unanswered> {
        let name = &call.request.agent;
        let agent = self
            .agents
            .get(name)
            .ok_or_else(|| Error::unknown("agent", name, self.agents.keys().map(String::as_str)))?;
        let budget = self.self_limiting.contains(name).then_some(call.budget_usd);
        let ticket = self
            .meter
            .admit(&call.request, budget)
            .await
            .ok_or(Why::Capped)?;
        let allowed = Call {
            budget_usd: ticket.allowance.unwrap_or(call.budget_usd),
            ..call.clone()
        };
        let stopped = self.stopped.borrow().clone();
        let outcome = match stopped {
            Some(error) => Err(error.into()),
            None => agent.answer(&allowed).await,
        };
        let (billing, cost) = match &outcome {
            Ok(envelope) => (
                Billing::Answered,
                reply::read(envelope, &self.prices)
                    .ok()
                    .and_then(|reply| reply.charge.cost_usd),
            ),
            Err(unanswered) => (
                if unanswered.may_be_billed {
                    Billing::Lost
                } else {
                    Billing::Refused
                },
                unanswered.cost_usd,
            ),
        };
        let unrecorded = self.meter.settle(ticket, &call.request, billing, cost);
        // An answer in hand is still saved.
        let _ = self
            .store
            .note_unrecorded_cost(unrecorded, &call.slot)
            .inspect_err(|error| self.stop_if_fatal(&error.clone().into()));
        match outcome {
            Ok(envelope) if *envelope.key() != call.key => Err(Unanswered::fatal(format!(
                "{}: the agent answered another request",
                call.slot
            ))),
            outcome => outcome,
        }
    }

    /// Waits until the agent's limits allow a call.
    async fn rest(&self, agent: &str) -> Result<(), Unanswered> {
        loop {
            let until = self
                .state()
                .resting_until
                .get(agent)
                .copied()
                .filter(|until| *until > Instant::now());
            match until {
                Some(until) => self.sleep_until(until).await?,
                None => {
                    return self
                        .stopped
                        .borrow()
                        .clone()
                        .map_or(Ok(()), |error| Err(error.into()));
                }
            }
        }
    }

    /// Ends early, with the error, if the run is stopped.
    async fn sleep_until(&self, until: Instant) -> Result<(), Unanswered> {
        let mut stopped = self.stopped.subscribe();
        let woken = tokio::time::timeout_at(until, stopped.wait_for(Option::is_some)).await;
        woken
            .ok()
            .and_then(|stop| stop.ok()?.clone())
            .map_or(Ok(()), |error| Err(error.into()))
    }

    fn stop_if_fatal(&self, unanswered: &Unanswered) {
        if let Why::Fatal(error) = &unanswered.why {
            self.stopped
                .send_modify(|first| *first = first.take().or_else(|| Some(error.clone())));
        }
    }
}

impl Backend for Live {
    fn answer<'a>(&'a self, call: &'a Call) -> Answering<'a> {
        Box::pin(async move {
            self.stored_or_recorded(call)
                .await
                .inspect_err(|unanswered| self.stop_if_fatal(unanswered))
        })
    }
}
