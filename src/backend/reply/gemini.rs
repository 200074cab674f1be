//! Reads the JSON of `gemini -o json`: its answer, or the error that ends its stderr.

use serde_json::{Map, Value};

use super::{Parsed, rejection, tokens};
use crate::model::metadata::Reason;
use crate::model::spend::Tokens;

pub fn read(output: &str) -> Option<Parsed> {
    let output: Value = serde_json::from_str(output).ok()?;
    let models = output["stats"]["models"].as_object();
    if output.get("error").is_some() {
        let reason = failure(&output)?;
        let tokens = match reason {
            Reason::TooLong | Reason::OutOfTurns => None,
            _ => models.and_then(all_tokens),
        };
        return Some(Parsed {
            tokens,
            ..Parsed::failed(reason)
        });
    }
    let text = output["response"].as_str()?;
    let models = models?;
    // If Gemini CLI itself finds the prompt too long, it reports success without asking any model.
    if models.is_empty() && text.is_empty() {
        return Some(Parsed::failed(Reason::TooLong));
    }
    Some(Parsed {
        tokens: all_tokens(models),
        model: main_model(models),
        ..Parsed::answer(text.to_owned())
    })
}

/// `None` if the error is not caused by the prompt or the model.
fn failure(output: &Value) -> Option<Reason> {
    let error = &output["error"];
    let message = error["message"].as_str().unwrap_or_default();
    let has_begun = output["response"]
        .as_str()
        .is_some_and(|text| !text.is_empty());
    if error["type"] == "FatalTurnLimitedError" {
        Some(Reason::OutOfTurns)
    } else if message.contains("stream ended without a finish reason") {
        // A blocked prompt gets a stream with no candidate. One that has begun was broken off in transit.
        if has_begun {
            None
        } else {
            Some(Reason::Refused)
        }
    } else if let Some(reason) = rejection::reason(message) {
        Some(reason)
    } else if error["type"] == "INVALID_STREAM" && !has_begun {
        Some(Reason::Empty)
    } else {
        None
    }
}

fn all_tokens(models: &Map<String, Value>) -> Option<Tokens> {
    let tokens_by_model = models.values().map(|model| {
        let counts = &model["tokens"];
        let output = counts["candidates"]
            .as_u64()
            .map(|answer| answer.saturating_add(counts["thoughts"].as_u64().unwrap_or(0)));
        tokens(&counts["prompt"], &counts["cached"], output)
    });
    tokens_by_model.sum()
}

/// The model that wrote the answer, and not one that only routed the call or that failed.
fn main_model(models: &Map<String, Value>) -> Option<String> {
    let (name, _) = models.iter().max_by_key(|(_, model)| {
        let in_main_role = model["roles"]["main"]["tokens"]["candidates"].as_u64();
        (in_main_role, model["tokens"]["candidates"].as_u64())
    })?;
    Some(name.clone())
}
