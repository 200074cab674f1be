//! Counts what a live run spends, and lets no call start that would pass a cap.

use std::sync::{Mutex, MutexGuard};

use serde::Serialize;
use tokio::sync::Notify;

use super::estimate::{Basis, Estimator};
use crate::envelope::Request;

#[derive(Clone, Debug, Default)]
pub struct Caps {
    /// What this run may spend, and the name of the cap that says so.
    pub cost: Option<(f64, String)>,
    pub calls: Option<usize>,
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
}

pub struct Meter {
    caps: Caps,
    state: Mutex<State>,
    settled: Notify,
}

struct State {
    estimator: Estimator,
    spent: Spent,
    /// Counted against the cap: known costs, and estimates for the rest and for what is in flight.
    committed: f64,
    in_flight: usize,
}

/// Leave to send one call.
pub struct Ticket {
    reserved: f64,
    /// The most that it may cost without passing the cap.
    pub allowance: Option<f64>,
}

impl Meter {
    pub fn new(caps: Caps, estimator: Estimator) -> Self {
        let state = State { estimator, spent: Spent::default(), committed: 0.0, in_flight: 0 };
        Self { caps, state: Mutex::new(state), settled: Notify::new() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no holder of the lock panics")
    }

    pub fn spent(&self) -> Spent {
        self.state().spent.clone()
    }

    /// `None` once a cap is reached. Near the cap, it waits to see what the calls in flight really cost.
    pub async fn admit(&self, request: &Request) -> Option<Ticket> {
        loop {
            let settled = self.settled.notified();
            if let Some(decision) = self.decide(request) {
                return decision;
            }
            settled.await;
        }
    }

    /// `None` if it is too early to say.
    fn decide(&self, request: &Request) -> Option<Option<Ticket>> {
        let mut state = self.state();
        let (reserved, basis) = state.estimator.cost(request).unwrap_or((0.0, Basis::PromptSize));
        let allowance = self.caps.cost.as_ref().map(|(cap, _)| cap - state.committed);
        // The margin keeps three calls at $0.10 within a cap of $0.30.
        let fits = allowance.is_none_or(|left| left > 1e-9 && reserved <= left + 1e-9);
        let stop = match (self.caps.calls, &self.caps.cost) {
            (Some(most), _) if state.spent.calls >= most => Some(format!("--max-calls {most}")),
            // A guess is too weak to spend on many times over, so the first call of a kind goes alone.
            (_, Some(_)) if state.in_flight > 0 && (!fits || basis == Basis::PromptSize) => return None,
            (_, Some((_, name))) if !fits => Some(name.clone()),
            _ => None,
        };
        state.spent.stopped_by = state.spent.stopped_by.take().or(stop);
        if state.spent.stopped_by.is_some() {
            return Some(None);
        }
        state.spent.calls += 1;
        state.in_flight += 1;
        state.committed += reserved;
        Some(Some(Ticket { reserved, allowance }))
    }

    pub fn settle(&self, ticket: Ticket, request: &Request, is_answered: bool, cost: Option<f64>) {
        let mut state = self.state();
        state.in_flight -= 1;
        state.committed += cost.unwrap_or(if is_answered { ticket.reserved } else { 0.0 }) - ticket.reserved;
        state.spent.known_cost_usd += cost.unwrap_or(0.0);
        match cost {
            Some(cost) if is_answered => state.estimator.learn(request, cost),
            None if is_answered => state.spent.unpriced_answers += 1,
            _ => {}
        }
        self.settled.notify_waiters();
    }
}
