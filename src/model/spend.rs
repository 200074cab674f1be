//! What calls cost. What an agent did not state is unknown, never zero.

use std::iter::Sum;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    pub input_uncached: u64,
    pub cache_creation: u64,
    pub cache_read: u64,
    pub output_tokens: u64,
}

impl Tokens {
    pub fn input(&self) -> u64 {
        self.input_uncached
            .saturating_add(self.cache_creation)
            .saturating_add(self.cache_read)
    }
}

impl Sum for Tokens {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, next| Self {
            input_uncached: sum.input_uncached.saturating_add(next.input_uncached),
            cache_creation: sum.cache_creation.saturating_add(next.cache_creation),
            cache_read: sum.cache_read.saturating_add(next.cache_read),
            output_tokens: sum.output_tokens.saturating_add(next.output_tokens),
        })
    }
}

/// One line of a ledger: a single attempt, usable or not.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Charge {
    /// The key of its envelope. Calls made elsewhere have none.
    pub envelope: Option<String>,
    pub cost_usd: Option<f64>,
    pub duration_seconds: Option<f64>,
    pub tokens: Option<Tokens>,
}

/// The sum, if every part is known.
pub fn total(parts: impl IntoIterator<Item = Option<f64>>) -> Option<f64> {
    parts
        .into_iter()
        .try_fold(0.0, |sum, part| Some(sum + part?))
}

pub fn total_cost(ledger: &[Charge]) -> Option<f64> {
    total(ledger.iter().map(|charge| charge.cost_usd))
}

pub fn total_duration(ledger: &[Charge]) -> Option<f64> {
    total(ledger.iter().map(|charge| charge.duration_seconds))
}

/// Where the content of a model-derived file came from.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Provenance {
    /// The key of the answer that was used.
    pub envelope: Option<String>,
    /// Over all attempts.
    pub cost_usd: Option<f64>,
    pub duration_seconds: Option<f64>,
}

impl Provenance {
    /// The provenance of a call that took these attempts. The last attempt gave the answer that was used.
    pub fn from_attempts(attempts: &[Charge]) -> Self {
        Self {
            envelope: attempts.last().and_then(|charge| charge.envelope.clone()),
            cost_usd: total_cost(attempts),
            duration_seconds: total_duration(attempts),
        }
    }
}
