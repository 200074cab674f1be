//! Live: answers from the store where it can, and otherwise asks the request's agent and records.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::slice;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::{RwLock, watch};
use tokio::time::Instant;

use super::first_calls::{FirstCall, FirstCalls, PROBE};
use super::limiter::CallLimiter;
use super::meter::{Billing, Meter};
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
    first_calls: FirstCalls,
    prices: Prices,
    /// The agents that stop themselves at a budget.
    self_limiting: Vec<String>,
    tuning_limiter: Arc<CallLimiter>,
    review_limiter: Arc<CallLimiter>,
    backoffs: Vec<Duration>,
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
    key_locks: HashMap<Key, Arc<tokio::sync::Mutex<()>>>,
    /// For each agent, the time at which its rate or usage limit ends.
    limited_until: HashMap<String, Instant>,
    recorded: BTreeSet<Key>,
    /// For each request that lies in the relay folder, the slots that wait for it.
    awaited: BTreeMap<Key, BTreeSet<String>>,
}

/// The wait before a failed call is sent again.
struct Retry {
    pause: Duration,
    /// A limit that the server states holds for all calls to its agent. Any other failure delays
    /// only the call that failed.
    is_shared: bool,
}

impl Retry {
    /// Returns `None` if the call should not be sent again. A transient failure uses up one of
    /// `backoffs`.
    fn after(why: &Why, backoffs: &mut slice::Iter<Duration>) -> Option<Self> {
        match why {
            Why::Limited { until, .. } => {
                let time_left = until.and_then(|until| {
                    Duration::try_from(until.duration_since(Timestamp::now())).ok()
                });
                let pause = match time_left {
                    Some(time_left) => time_left + Duration::from_secs(1),
                    None => LIMIT_POLL,
                };
                Some(Self {
                    pause,
                    is_shared: true,
                })
            }
            Why::Transient { pause, .. } => {
                let backoff = *backoffs.next()?;
                Some(Self {
                    pause: pause.unwrap_or_default().max(backoff),
                    is_shared: pause.is_some(),
                })
            }
            _ => None,
        }
    }

    /// A rate limit that outlasts the retries is waited out like a usage limit, unless `max_wait` allows no waiting.
    /// The pause goes on doubling, up to a minute.
    fn while_rate_limited(
        unanswered: &Unanswered,
        waited: Duration,
        longest_wait: Duration,
    ) -> Option<Self> {
        let Why::Transient { pause, .. } = unanswered.why else {
            return None;
        };
        if !unanswered.is_rate_limit || longest_wait.is_zero() {
            return None;
        }
        let pause = pause.unwrap_or(waited.min(Duration::from_secs(60)));
        Some(Self {
            pause: pause.max(Duration::from_secs(1)),
            is_shared: true,
        })
    }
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
        // With `jobs`, tuning and reviewing share one limit.
        let shared = jobs.map(|jobs| Arc::new(CallLimiter::new(jobs)));
        let limiter = |workers: u16| match &shared {
            Some(shared) => Arc::clone(shared),
            None => Arc::new(CallLimiter::new(workers)),
        };
        let first_pause = Duration::from_secs(config.backend.retry_delay.into());
        let is_self_limiting =
            |name: &&String| config.agent_properties(name).cost_report == CostReport::Dollars;
        Self {
            self_limiting: agents.keys().filter(is_self_limiting).cloned().collect(),
            store,
            agents,
            meter,
            first_calls: FirstCalls::default(),
            prices: config.prices.clone(),
            tuning_limiter: limiter(config.concurrency.extraction_workers.get()),
            review_limiter: limiter(config.concurrency.review_workers.get()),
            backoffs: (0..config.backend.retries)
                .map(|retry| first_pause * (1 << retry.min(6)))
                .collect(),
            longest_wait: Duration::from_secs(config.backend.max_wait.into()),
            stopped: watch::Sender::new(None),
            saving: Arc::default(),
            state: Mutex::default(),
            report: Box::new(report),
        }
    }

    pub fn starting_with(self, first_calls: FirstCalls) -> Self {
        Self {
            first_calls,
            ..self
        }
    }

    /// Tries the models for which no request is known yet, one at a time.
    pub async fn send_probes(&self) -> Result<(), Error> {
        for probe in self.first_calls.probes() {
            if let Err(Why::Fatal(error)) = self.send_probe(probe).await {
                return Err(error);
            }
        }
        Ok(())
    }

    async fn send_probe(&self, probe: &Call) -> Result<(), Why> {
        match self.ask_until_answered(probe).await {
            Ok(_) => {
                (self.report)(Event::Note(format!("{}: it answers", probe.slot)));
                Ok(())
            }
            Err(unanswered) => Err(self.first_calls.failure(probe, unanswered).why),
        }
    }

    /// If a model's first call got no answer and a probe gets none either, the run stops.
    async fn after_first_call(
        &self,
        first: Option<FirstCall<'_>>,
        outcome: Result<Envelope, Unanswered>,
    ) -> Result<Envelope, Unanswered> {
        if let Err(unanswered) = &outcome
            && matches!(unanswered.why, Why::Transient { .. } | Why::Abandoned(_))
            && let Some(probe) = first.as_ref().and_then(|first| first.probe)
            && let Err(Why::Fatal(error)) = self.send_probe(probe).await
        {
            let unanswered = error.into();
            self.stop_if_fatal(&unanswered);
            return Err(unanswered);
        }
        outcome
    }

    pub fn awaited(&self) -> BTreeMap<Key, BTreeSet<String>> {
        self.state().awaited.clone()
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
        let key_lock = Arc::clone(self.state().key_locks.entry(call.key.clone()).or_default());
        let _key_guard = key_lock.lock().await;
        if let Some(envelope) = self.store.answer_to(&call.key, &call.request)? {
            return Ok(envelope);
        }
        let role = Role::named(&call.request.role);
        let limiter = match role.map(|role| role.properties().pool) {
            Some(Pool::Review) => &self.review_limiter,
            Some(Pool::Tuning) | None => &self.tuning_limiter,
        };
        let is_urgent = role.is_some_and(|role| role.properties().is_urgent);
        let first = self.first_calls.wait_for_turn(&call.request).await;
        let permit = limiter.acquire(is_urgent).await;
        let _claim = claim::take(&self.store, &call.key).await;
        if let Some(envelope) = self.store.get(&call.key)? {
            return Ok(envelope);
        }
        let outcome = self
            .ask_until_answered(call)
            .await
            .map_err(Unanswered::after_last_try)
            .inspect_err(|unanswered| self.stop_if_fatal(unanswered));
        let envelope = self.after_first_call(first, outcome).await?;
        // The relay and an embedding program's agent do not check the size of their answers.
        limits::ANSWER
            .check(envelope.response().output.len() as u64)
            .map_err(|error| Unanswered::oversized(&error))?;
        // The next call need not wait while this answer is saved. But a review keeps its permit
        // until then, so that the call which judges it can be next.
        let permit = if role == Some(Role::Review) {
            Some(permit)
        } else {
            drop(permit);
            None
        };
        let store = self.store.clone();
        let saving = Arc::clone(&self.saving).read_owned().await;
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
        drop(permit);
        self.state().recorded.insert(call.key.clone());
        (self.report)(Event::Recorded {
            slot: &call.slot,
            spent_usd: self.meter.spent().known_cost_usd,
        });
        Ok(envelope)
    }

    async fn ask_until_answered(&self, call: &Call) -> Result<Envelope, Unanswered> {
        let agent = &call.request.agent;
        let mut backoffs = self.backoffs.iter();
        let mut waited = Duration::ZERO;
        loop {
            self.wait_for_limits(agent).await?;
            let unanswered = match self.send(call).await {
                Ok(envelope) => return Ok(envelope),
                Err(unanswered) => unanswered,
            };
            let retry = Retry::after(&unanswered.why, &mut backoffs)
                .or_else(|| Retry::while_rate_limited(&unanswered, waited, self.longest_wait));
            let Some(Retry { pause, is_shared }) = retry else {
                return Err(unanswered);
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
                    .limited_until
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
        let budget = if self.self_limiting.contains(name) {
            Some(call.budget_usd)
        } else {
            None
        };
        let reservation = self
            .meter
            .admit(&call.request, budget)
            .await
            .ok_or(Why::Capped)?;
        let allowed = Call {
            budget_usd: reservation.allowance.unwrap_or(call.budget_usd),
            ..call.clone()
        };
        let stopped = self.stopped.borrow().clone();
        let outcome = match stopped {
            Some(error) => Err(error.into()),
            None => agent
                .answer(&allowed)
                .await
                .map_err(|unanswered| self.first_calls.with_keys(&call.request, unanswered)),
        };
        if let Err(unanswered) = &outcome
            && matches!(unanswered.why, Why::Awaited)
        {
            let mut state = self.state();
            let slots = state.awaited.entry(call.key.clone()).or_default();
            slots.insert(call.slot.clone());
        }
        let billing = match &outcome {
            // No envelope will state a probe's cost.
            Ok(_) if call.request.role == PROBE => Billing::Lost,
            Ok(_) => Billing::Answered,
            Err(unanswered) if unanswered.may_be_billed => Billing::Lost,
            Err(_) => Billing::Refused,
        };
        let cost = match &outcome {
            Ok(envelope) => reply::read(envelope, &self.prices)
                .ok()
                .inspect(|reply| self.meter.count_cache(&call.request, reply))
                .and_then(|reply| reply.charge.cost_usd),
            Err(unanswered) => unanswered.cost_usd,
        };
        let unrecorded = self.meter.settle(reservation, &call.request, billing, cost);
        // A failure here stops the run, but an answer that has already arrived is still saved.
        if let Err(error) = self.store.note_unrecorded_cost(unrecorded, &call.slot) {
            self.stop_if_fatal(&error.into());
        }
        match outcome {
            Ok(envelope) if *envelope.key() != call.key => Err(Unanswered::fatal(format!(
                "{}: the agent answered another request",
                call.slot
            ))),
            outcome => outcome,
        }
    }

    /// Waits until the agent's limits allow a call.
    async fn wait_for_limits(&self, agent: &str) -> Result<(), Unanswered> {
        while let Some(until) = self.end_of_limit(agent) {
            self.sleep_until(until).await?;
        }
        let stopped = self.stopped.borrow().clone();
        match stopped {
            Some(error) => Err(error.into()),
            None => Ok(()),
        }
    }

    /// When the agent's rate or usage limit ends, if that is still to come.
    fn end_of_limit(&self, agent: &str) -> Option<Instant> {
        let state = self.state();
        let until = state.limited_until.get(agent).copied();
        until.filter(|until| *until > Instant::now())
    }

    /// Ends early, with the error, if the run is stopped.
    async fn sleep_until(&self, until: Instant) -> Result<(), Unanswered> {
        let mut stopped = self.stopped.subscribe();
        let woken = tokio::time::timeout_at(until, stopped.wait_for(Option::is_some)).await;
        if let Ok(Ok(stop)) = woken
            && let Some(error) = stop.clone()
        {
            return Err(error.into());
        }
        Ok(())
    }

    fn stop_if_fatal(&self, unanswered: &Unanswered) {
        if let Why::Fatal(error) = &unanswered.why {
            self.stopped.send_modify(|first_error| {
                if first_error.is_none() {
                    *first_error = Some(error.clone());
                }
            });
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
