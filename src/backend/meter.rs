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

/// How a call ended, as far as its cost goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Billing {
    Answered,
    /// No answer arrived, but the model may have worked on it.
    Lost,
    Refused,
}

/// Leave to send one call.
pub struct Ticket {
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
    pub async fn admit(&self, request: &Request, budget: Option<f64>) -> Option<Ticket> {
        loop {
            let settled = self.settled.notified();
            if let Some(decision) = self.decide(request, budget) {
                return decision;
            }
            settled.await;
        }
    }

    /// `None` if it is too early to say.
    fn decide(&self, request: &Request, budget: Option<f64>) -> Option<Option<Ticket>> {
        let mut state = self.state();
        let (estimate, basis) = state
            .estimator
            .cost(request)
            .unwrap_or((0.0, Basis::PromptSize));
        let cap = self
            .caps
            .cost
            .as_ref()
            .map_or(f64::INFINITY, |(cap, _)| *cap);
        let left = cap - state.committed;
        // An agent that meets its budget throws its work away, so the budget is well above the estimate.
        let share = if basis == Basis::PromptSize {
            left
        } else {
            (cap / f64::from(self.caps.jobs.max(1))).max(5.0 * estimate)
        };
        let wanted = budget.map_or(estimate, |budget| budget.min(share));
        // The margin keeps three calls at $0.10 within a cap of $0.30.
        let fits = |usd: f64| left > 1e-9 && usd <= left + 1e-9;
        let stop = match (self.caps.calls, &self.caps.cost) {
            (Some(most), _) if state.spent.calls >= most => Some(format!("--max-calls {most}")),
            // A guess is too weak to spend on many times over, so the first call of a kind goes alone.
            (_, Some(_))
                if state.in_flight > 0 && (!fits(wanted) || basis == Basis::PromptSize) =>
            {
                return None;
            }
            (_, Some((_, name))) if !fits(estimate.min(budget.unwrap_or(estimate))) => {
                Some(name.clone())
            }
            _ => None,
        };
        state.spent.stopped_by = state.spent.stopped_by.take().or(stop);
        if state.spent.stopped_by.is_some() {
            return Some(None);
        }
        let reserved = wanted.min(left);
        state.spent.calls += 1;
        state.in_flight += 1;
        state.committed += reserved;
        Some(Some(Ticket {
            estimate,
            reserved,
            allowance: budget.map(|_| reserved),
        }))
    }

    /// Returns what the call is taken to have cost beyond what its envelope, if any, will say.
    pub fn settle(
        &self,
        ticket: Ticket,
        request: &Request,
        billing: Billing,
        cost: Option<f64>,
    ) -> f64 {
        let mut state = self.state();
        // Under a cap, a cost that nobody states is not taken for nothing.
        let assumed = if billing == Billing::Refused || self.caps.cost.is_none() {
            0.0
        } else {
            ticket.estimate
        };
        state.in_flight -= 1;
        state.committed += cost.unwrap_or(assumed) - ticket.reserved;
        state.spent.known_cost_usd += cost.unwrap_or(0.0);
        self.settled.notify_waiters();
        match (cost, billing) {
            (Some(cost), Billing::Answered) => {
                state.estimator.learn(request, cost);
                0.0
            }
            (Some(cost), _) => cost,
            (None, _) => {
                state.spent.unpriced_answers += usize::from(billing == Billing::Answered);
                assumed
            }
        }
    }
}
