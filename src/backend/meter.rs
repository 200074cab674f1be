//! Counts what a live run spends, and lets no call start that would pass a cap.

use std::sync::{Mutex, MutexGuard};

use serde::Serialize;
use tokio::sync::Notify;

use super::estimate::{Basis, Estimator, list_price};
use super::reply::Reply;
use crate::envelope::Request;

#[derive(Clone, Debug, Default)]
pub struct Caps {
    /// What this run may spend, and the name of the cap that says so.
    pub cost: Option<(f64, String)>,
    pub calls: Option<usize>,
    /// How many calls can be in flight, and so share what is left.
    pub jobs: u32,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Spent {
    /// Every call that was sent, answered or not.
    pub calls: usize,
    pub known_cost_usd: f64,
    /// Answers whose cost is not known.
    pub unpriced_answers: usize,
    /// The cap that stopped the run.
    pub stopped_by: Option<String>,
    pub prompt_cache: PromptCache,
}

/// What the providers' prompt caches did for this run's answers.
#[derive(Clone, Debug, Default, Serialize)]
pub struct PromptCache {
    pub tokens_read: u64,
    /// What reading saved, less the extra price of writing. `None` if no price is known.
    pub saved_usd: Option<f64>,
}

impl PromptCache {
    /// `None` if nothing was read from a cache.
    pub fn summary(&self) -> Option<String> {
        if self.tokens_read == 0 {
            return None;
        }
        let saving = match self.saved_usd {
            Some(usd) if usd > 0.0 => format!(", which saved about ${usd:.2}"),
            _ => String::new(),
        };
        Some(format!(
            "the prompt cache supplied {} input tokens{saving}",
            self.tokens_read
        ))
    }
}

pub struct Meter {
    caps: Caps,
    state: Mutex<State>,
    settled: Notify,
}

struct State {
    estimator: Estimator,
    spent: Spent,
    /// What counts against the cap: the known costs, plus estimates for the calls whose cost is
    /// unknown or that are still in flight.
    committed: f64,
    in_flight: usize,
}

/// How a call ended, as far as its cost goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Billing {
    Answered,
    /// No answer arrived, but the model may have worked on it.
    Lost,
    Refused,
}

/// Whether a call may start.
enum Decision {
    Admit(Reservation),
    /// It depends on what the calls in flight turn out to cost.
    Wait,
    Stop,
}

/// Permission to send one call, with the money that is set aside for it.
pub struct Reservation {
    estimate: f64,
    reserved: f64,
    /// The budget of an agent that stops itself at one. All of it is reserved.
    pub allowance: Option<f64>,
}

impl Meter {
    pub fn new(caps: Caps, estimator: Estimator) -> Self {
        let state = State {
            estimator,
            spent: Spent::default(),
            committed: 0.0,
            in_flight: 0,
        };
        Self {
            caps,
            state: Mutex::new(state),
            settled: Notify::new(),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no holder of the lock panics")
    }

    pub fn spent(&self) -> Spent {
        self.state().spent.clone()
    }

    /// `None` once a cap is reached. Near the cap, it waits to see what the calls in flight really cost.
    /// `budget` is given for an agent that can stop itself at one.
    pub async fn admit(&self, request: &Request, budget: Option<f64>) -> Option<Reservation> {
        loop {
            let settled = self.settled.notified();
            match self.decide(request, budget) {
                Decision::Admit(reservation) => return Some(reservation),
                Decision::Stop => return None,
                Decision::Wait => settled.await,
            }
        }
    }

    fn decide(&self, request: &Request, budget: Option<f64>) -> Decision {
        let mut state = self.state();
        let (estimate, basis) = state
            .estimator
            .cost(request)
            .unwrap_or((0.0, Basis::PromptSize));
        let cap = match &self.caps.cost {
            Some((cap, _)) => *cap,
            None => f64::INFINITY,
        };
        let left = cap - state.committed;
        // An agent that reaches its budget throws its work away, so we give it a budget well above
        // the estimate.
        let share = if basis == Basis::PromptSize {
            left
        } else {
            (cap / f64::from(self.caps.jobs.max(1))).max(5.0 * estimate)
        };
        let wanted = budget.map_or(estimate, |budget| budget.min(share));
        // The margin keeps three calls at $0.10 within a cap of $0.30.
        let fits = |usd: f64| left > 1e-9 && usd <= left + 1e-9;
        let mut reached_cap = None;
        if let Some(max_calls) = self.caps.calls
            && state.spent.calls >= max_calls
        {
            reached_cap = Some(format!("--max-calls {max_calls}"));
        } else if let Some((_, cap_name)) = &self.caps.cost {
            // A guess from the prompt's size may be far off, so the first call of a kind runs alone.
            if state.in_flight > 0 && (!fits(wanted) || basis == Basis::PromptSize) {
                return Decision::Wait;
            }
            if !fits(estimate.min(budget.unwrap_or(estimate))) {
                reached_cap = Some(cap_name.clone());
            }
        }
        if state.spent.stopped_by.is_none() {
            state.spent.stopped_by = reached_cap;
        }
        if state.spent.stopped_by.is_some() {
            return Decision::Stop;
        }
        let reserved = wanted.min(left);
        state.spent.calls += 1;
        state.in_flight += 1;
        state.committed += reserved;
        Decision::Admit(Reservation {
            estimate,
            reserved,
            allowance: budget.map(|_| reserved),
        })
    }

    /// Adds what the prompt cache did for a new answer.
    pub fn count_cache(&self, request: &Request, reply: &Reply) {
        let Some(tokens) = reply.charge.tokens else {
            return;
        };
        let cache = &mut self.state().spent.prompt_cache;
        cache.tokens_read = cache.tokens_read.saturating_add(tokens.cache_read);
        let price = reply.price.or_else(|| list_price(&request.model));
        if let Some(saving) = price.and_then(|price| price.cache_saving(tokens)) {
            *cache.saved_usd.get_or_insert(0.0) += saving;
        }
    }

    /// Replaces a call's reservation by its cost. Returns the stated or assumed cost that no
    /// envelope will record.
    pub fn settle(
        &self,
        reservation: Reservation,
        request: &Request,
        billing: Billing,
        cost: Option<f64>,
    ) -> f64 {
        let mut state = self.state();
        // Under a cost cap, a call whose cost is unknown is assumed to have cost its estimate.
        let assumed = if billing == Billing::Refused || self.caps.cost.is_none() {
            0.0
        } else {
            reservation.estimate
        };
        state.in_flight -= 1;
        state.committed += cost.unwrap_or(assumed) - reservation.reserved;
        state.spent.known_cost_usd += cost.unwrap_or(0.0);
        self.settled.notify_waiters();
        match (cost, billing) {
            (Some(cost), Billing::Answered) => {
                state.estimator.learn(request, cost);
                0.0
            }
            (Some(cost), _) => cost,
            (None, _) => {
                if billing == Billing::Answered {
                    state.spent.unpriced_answers += 1;
                }
                assumed
            }
        }
    }
}
