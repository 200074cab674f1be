//! A model call with its raw answer, and the store that keeps such envelopes. See docs/envelopes.md.

pub(crate) mod answers;
mod canonical;
pub(crate) mod claim;
pub(crate) mod deleted;
mod key;
pub(crate) mod merge;
mod request;
pub(crate) mod store;
pub(crate) mod tool;

use std::time::Duration;

pub use key::Key;
pub(crate) use key::{hash_bytes, hash_json, hash_text, hash_value};
pub use request::Request;
use serde::{Deserialize, Serialize};

pub(crate) const FORMAT: u32 = 1;

/// What an agent gave back, unparsed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Response {
    /// How to read `output`: `text` is the answer itself. Other forms name a program's or an API's JSON.
    pub form: String,
    /// Only credentials and the checkout's path are replaced, by placeholders.
    pub output: String,
    /// How long the call took, if that is known.
    pub duration_ms: Option<u64>,
}

impl Response {
    pub(crate) const TEXT: &str = "text";

    /// An answer in plain text, with no claim about its cost.
    pub fn text(answer: impl Into<String>, took: Option<Duration>) -> Self {
        let duration_ms = took.map(|took| took.as_millis().try_into().unwrap_or(u64::MAX));
        Self {
            form: Self::TEXT.to_owned(),
            output: answer.into(),
            duration_ms,
        }
    }
}

/// One recorded call. It never changes once it is written.
#[derive(Clone, Debug, Serialize)]
pub struct Envelope {
    format: u32,
    #[serde(skip)]
    key: Key,
    #[serde(flatten)]
    pub(crate) notes: Notes,
    request: Request,
    response: Response,
    response_sha256: String,
}

/// What an envelope says for people. It feeds no result.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Notes {
    pub slot: String,
    pub recorded_at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_version: Option<String>,
}

impl Envelope {
    /// Seals an answer that was given just now. `slot` names the call for people.
    pub fn new(slot: &str, request: Request, response: Response) -> Self {
        let recorded_at = format!("{:.3}", jiff::Timestamp::now());
        Self {
            format: FORMAT,
            key: request.key(),
            notes: Notes {
                slot: slot.to_owned(),
                recorded_at,
                agent_version: None,
            },
            response_sha256: hash_json(&response),
            request,
            response,
        }
    }

    /// The hash of its request.
    pub fn key(&self) -> &Key {
        &self.key
    }

    /// What was asked.
    pub fn request(&self) -> &Request {
        &self.request
    }

    /// What was answered.
    pub fn response(&self) -> &Response {
        &self.response
    }

    /// The hash of its response, computed as a key is.
    pub fn response_sha256(&self) -> &str {
        &self.response_sha256
    }
}
