//! The outcome of a call, and the count of what a unit's calls cost and which of them failed.

use crate::model::metadata::{Failure, Reason};
use crate::model::slot::Slot;
use crate::model::spend::{Charge, Provenance};

/// A settled call: a valid answer, or a failure that replay will meet again.
pub struct Answered<T> {
    pub(super) slot: String,
    pub(super) value: Result<T, Reason>,
    pub(super) attempts: Vec<Charge>,
}

impl<T> Answered<T> {
    pub fn valid(&self) -> Option<&T> {
        self.value.as_ref().ok()
    }

    /// Several calls as one outcome, which fails if any of them has.
    pub fn joined(slot: Slot, parts: Vec<Answered<T>>) -> Answered<Vec<T>> {
        let attempts = parts
            .iter()
            .flat_map(|part| part.attempts.clone())
            .collect();
        Answered {
            slot: slot.to_string(),
            value: parts.into_iter().map(|part| part.value).collect(),
            attempts,
        }
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Answered<U> {
        Answered {
            slot: self.slot,
            value: self.value.map(change),
            attempts: self.attempts,
        }
    }

    /// An outcome that took no call.
    pub fn without_call(slot: Slot, value: Result<T, Reason>) -> Self {
        Self {
            slot: slot.to_string(),
            value,
            attempts: Vec::new(),
        }
    }
}

/// The charges and failures of one unit.
#[derive(Default)]
pub struct Tally {
    pub ledger: Vec<Charge>,
    pub failures: Vec<Failure>,
}

impl Tally {
    /// The only way to the value of a call, so that no charge or failure goes uncounted.
    pub fn count<T>(&mut self, answered: Answered<T>) -> Result<(T, Provenance), Reason> {
        let provenance = Provenance::from_attempts(&answered.attempts);
        self.ledger.extend(answered.attempts);
        match answered.value {
            Ok(value) => Ok((value, provenance)),
            Err(reason) => {
                self.failures.push(Failure {
                    slot: answered.slot,
                    reason,
                });
                Err(reason)
            }
        }
    }

    pub fn fail(&mut self, slot: Slot, reason: Reason) {
        self.failures.push(Failure::new(&slot, reason));
    }
}
