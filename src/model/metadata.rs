//! A stage's `metadata.json`: what it did, what it cost, and what failed.

pub mod entries;

use std::collections::BTreeMap;
use std::fmt;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use self::entries::{Entry, Section};
use super::slot::Slot;
use super::spend::{self, Charge};

/// Why an item has no result. Stored and compared by `verify`, so it is a code and not a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Empty,
    Malformed,
    Refused,
    TooLong,
    OutOfTurns,
    NotRecorded,
    InputFailed,
    NotRun,
    FailedElsewhere,
    OutputLimit,
    NoCheckout,
    UnreadableOutput,
}

impl Reason {
    /// What to do about a failure that a further attempt would meet again. `None` if an attempt can help.
    pub fn remedy(self) -> Option<&'static str> {
        match self {
            Reason::OutputLimit => {
                Some("raise `max_tokens` in the agent's `parameters`, or have the model think less")
            }
            Reason::TooLong => Some(
                "choose a model with a larger context, or raise the server's (OLLAMA_CONTEXT_LENGTH for Ollama) and use --force",
            ),
            Reason::Refused => Some("choose another model for what this one refuses"),
            Reason::NoCheckout => Some(
                "a tool needs a case's commits, so set the project's `subject_repo` and run `relo collect`",
            ),
            Reason::UnreadableOutput => Some(
                "mend the tool's `output` or `fields`, which needs no new run of it; `relo envelopes show KEY` has what it wrote",
            ),
            _ => None,
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Reason::Empty => "the answer was empty",
            Reason::Malformed => "the answer was malformed or cut off",
            Reason::Refused => "the model refused",
            Reason::TooLong => "the prompt was too long",
            Reason::OutputLimit => {
                "the answer was cut off at `max_tokens`, which includes thinking"
            }
            Reason::OutOfTurns => "the agent ran out of turns",
            Reason::NotRecorded => "no answer is recorded",
            Reason::InputFailed => "an earlier stage failed on its input",
            Reason::NoCheckout => "the case has no checkout for the tool to run in",
            Reason::UnreadableOutput => "the tool's output could not be read as a review",
            Reason::NotRun => "it has not been run",
            Reason::FailedElsewhere => "the imported judgment reports an error",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Failure {
    pub slot: String,
    pub reason: Reason,
}

impl Failure {
    pub fn new(slot: &Slot, reason: Reason) -> Self {
        Self {
            slot: slot.to_string(),
            reason,
        }
    }

    /// Whether one of `failures` is that of the call in `slot`.
    pub fn is_listed(slot: &Slot, failures: &[Failure]) -> bool {
        if failures.is_empty() {
            return false;
        }
        let stored = slot.to_string();
        failures.iter().any(|failure| failure.slot == stored)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.slot, self.reason)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Cost {
    Bare(f64),
    Total { total_usd: Option<f64> },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Metadata {
    pub step: String,
    pub project: String,
    pub status: String,
    params: Map<String, Value>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub prompt_versions: BTreeMap<String, u32>,
    /// By prompt, the hash of its system and user text.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub prompt_sha256: BTreeMap<String, String>,
    outputs: Map<String, Value>,
    #[serde(flatten)]
    other: Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<Cost>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_seconds: Option<f64>,
    pub failures: Vec<Failure>,
    /// Every attempt of every call. Absent in files that came from elsewhere.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ledger: Option<Vec<Charge>>,
}

impl Metadata {
    pub fn new(step: &str, project: &str, failures: Vec<Failure>) -> Self {
        let status = if failures.is_empty() {
            "complete"
        } else {
            "incomplete"
        };
        Self {
            step: step.to_owned(),
            project: project.to_owned(),
            status: status.to_owned(),
            failures,
            ..Self::default()
        }
    }

    /// This and the next two add what only people read. What code reads back is one of the [`entries`].
    pub fn param(mut self, name: &str, value: impl Serialize) -> Self {
        self.params
            .insert(name.to_owned(), serde_json::json!(value));
        self
    }

    pub fn output(mut self, name: &str, value: impl Serialize) -> Self {
        self.outputs
            .insert(name.to_owned(), serde_json::json!(value));
        self
    }

    pub fn field(mut self, name: &str, value: impl Serialize) -> Self {
        self.other.insert(name.to_owned(), serde_json::json!(value));
        self
    }

    pub fn charged(mut self, ledger: Vec<Charge>) -> Self {
        self.cost = Some(Cost::Total {
            total_usd: spend::total_cost(&ledger),
        });
        self.duration_seconds = spend::total_duration(&ledger);
        self.ledger = Some(ledger);
        self
    }

    pub fn cost_usd(&self) -> Option<f64> {
        match self.cost.as_ref()? {
            Cost::Bare(usd) => Some(*usd),
            Cost::Total { total_usd } => *total_usd,
        }
    }

    pub fn with<T: Serialize>(self, entry: Entry<T>, value: T) -> Self {
        match entry.section {
            Section::Params => self.param(entry.name, value),
            Section::Outputs => self.output(entry.name, value),
            Section::TopLevel => self.field(entry.name, value),
        }
    }

    /// A value of another type counts as absent.
    pub fn get<T: DeserializeOwned>(&self, entry: Entry<T>) -> Option<T> {
        T::deserialize(self.stored(entry)?).ok()
    }

    /// The value as a report shows it, whatever its type is.
    pub fn text<T>(&self, entry: Entry<T>) -> Option<String> {
        match self.stored(entry)? {
            Value::String(text) => Some(text.clone()),
            other => Some(other.to_string()),
        }
    }

    fn stored<T>(&self, entry: Entry<T>) -> Option<&Value> {
        let section = match entry.section {
            Section::Params => &self.params,
            Section::Outputs => &self.outputs,
            Section::TopLevel => &self.other,
        };
        section.get(entry.name)
    }
}
