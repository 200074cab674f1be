//! What happened while one project was derived.

use std::collections::{BTreeMap, BTreeSet};

use super::caveats::Caveats;
use crate::envelope::{Key, Request};
use crate::model::metadata::Failure;
use crate::workspace::pin::Pin;

#[derive(Debug, Default)]
pub struct Log {
    /// The answers that were used, each with its response hash.
    pub used: BTreeMap<Key, String>,
    /// What those answers cost, where it is known.
    pub costs: BTreeMap<Key, f64>,
    /// By unit, the slots that were asked.
    pub asked: BTreeMap<String, BTreeSet<String>>,
    /// Calls that a cap kept from being made, and calls that are not this shard's.
    pub capped: BTreeSet<Key>,
    pub deferred: BTreeSet<Key>,
    /// Calls that the store cannot answer, in the order in which they were made.
    pub misses: Vec<Miss>,
    /// Requests that lie in the relay folder.
    pub awaited: BTreeSet<Key>,
    /// Live calls that got no answer: by slot, the cause.
    pub unanswered: BTreeMap<String, String>,
    /// Whether one of those would get no answer the next time either.
    pub has_rejection: bool,
    /// Each once, although the evaluation repeats those of the stages before it.
    pub failures: BTreeSet<Failure>,
    /// These three hold the names of units.
    pub derived: BTreeSet<String>,
    pub adopted: BTreeSet<String>,
    pub skipped: BTreeSet<String>,
    pub warnings: BTreeSet<String>,
    pub caveats: Caveats,
    /// A new pin of the split, still to be stored.
    pub pin: Option<Pin>,
}

#[derive(Clone, Debug)]
pub struct Miss {
    pub slot: String,
    pub key: Key,
    pub request: Request,
}

impl Log {
    /// The warnings, and then the caveats about the answers.
    pub fn all_warnings(&self) -> Vec<String> {
        let warnings = self.warnings.iter().cloned();
        warnings.chain(self.caveats.sentences()).collect()
    }

    /// As [`Self::all_warnings`], but each is given only once.
    pub fn take_warnings(&mut self) -> Vec<String> {
        let warnings = self.all_warnings();
        self.warnings.clear();
        self.caveats = Caveats::default();
        warnings
    }

    pub fn is_waiting(&self) -> bool {
        !(self.misses.is_empty()
            && self.awaited.is_empty()
            && self.unanswered.is_empty()
            && self.capped.is_empty()
            && self.deferred.is_empty())
    }
}
