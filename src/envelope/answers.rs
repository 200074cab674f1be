//! `answers.jsonl`: answers without their requests, as a study carries them when it may not carry its inputs.
//!
//! A key is the hash of a request. So whoever derives the same request finds its answer, and can make the envelope
//! whole again.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Envelope, FORMAT, Key, Notes, Request, Response, hash_json};
use crate::error::{Error, Exit, Result, shown};
use crate::model::lines;
use crate::workspace::{json, text};

/// One line of the file: an envelope, with its key in place of its request.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answer {
    format: u32,
    pub key: String,
    #[serde(flatten)]
    pub notes: Notes,
    /// Its request's take, unless that is the first. It only helps to describe an answer that no result uses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub take: Option<u32>,
    pub response: Response,
    pub response_sha256: String,
}

impl Answer {
    pub fn without_request(envelope: Envelope) -> Self {
        let Envelope {
            format,
            key,
            notes,
            response,
            response_sha256,
            request,
        } = envelope;
        Self {
            format,
            key: key.0,
            notes,
            take: (request.take > 1).then_some(request.take),
            response,
            response_sha256,
        }
    }

    /// `request` must be the one that hashes to this answer's key.
    pub fn with_request(self, request: Request) -> Envelope {
        let Self {
            format,
            key,
            notes,
            response,
            response_sha256,
            take: _,
        } = self;
        Envelope {
            format,
            key: Key(key),
            notes,
            request,
            response,
            response_sha256,
        }
    }
}

/// Checks each response against its hash. Without the file, there are no answers.
pub fn read(path: &Path) -> Result<BTreeMap<Key, Answer>> {
    let content = text::normalized(&text::read(path)?.unwrap_or_default());
    let mut answers: BTreeMap<Key, Answer> = BTreeMap::new();
    for (line, number) in lines::split(&content).zip(1..) {
        if line.trim().is_empty() {
            continue;
        }
        let damaged = |problem: &str| {
            Error::new(
                Exit::CheckFailed,
                format!(
                    "damaged answer in {}, line {number}: {problem}",
                    shown(path)
                ),
            )
            .hint("restore the file from where the study came")
        };
        let answer = serde_json::from_str::<Answer>(line);
        // A newer format need not fit these fields.
        let format = match &answer {
            Ok(answer) => answer.format,
            Err(_) => json::format_of(line),
        };
        json::check_format(path, format, FORMAT)?;
        let answer = answer.map_err(|error| damaged(&error.to_string()))?;
        let key = Key::parse(&answer.key).ok_or_else(|| damaged("its key is not 64 hex digits"))?;
        if hash_json(&answer.response) != answer.response_sha256 {
            return Err(damaged("its response does not hash to its response_sha256"));
        }
        if answers
            .get(&key)
            .is_some_and(|earlier| earlier.response != answer.response)
        {
            return Err(damaged("an earlier line has another answer for its key"));
        }
        answers.insert(key, answer);
    }
    Ok(answers)
}

pub fn write<'a>(path: &Path, answers: impl IntoIterator<Item = &'a Answer>) -> Result<()> {
    let line = |answer| json::value(answer).to_string() + "\n";
    text::write(path, &answers.into_iter().map(line).collect::<String>())
}
