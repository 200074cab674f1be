//! Reads the JSON of `gemini -o json`: its answer, or the error that ends its stderr.

use serde_json::Value;

use super::{Said, tokens};
use crate::model::metadata::Reason;

pub fn read(output: &str) -> Option<Said> {
    let output: Value = serde_json::from_str(output).ok()?;
    if let Some(error) = output.get("error") {
        let is_too_long = error["message"]
            .as_str()
            .is_some_and(|message| message.contains("token count exceeds"));
        let reason = if error["type"] == "FatalTurnLimitedError" {
            Some(Reason::OutOfTurns)
        } else {
            is_too_long.then_some(Reason::TooLong)
        };
        return reason.map(Said::failed);
    }
    let (text, models) = (
        output["response"].as_str()?,
        output["stats"]["models"].as_object()?,
    );
    // It succeeds without asking any model when it finds the prompt too long itself.
    if models.is_empty() && text.is_empty() {
        return Some(Said::failed(Reason::TooLong));
    }
    let each = models.values().map(|model| &model["tokens"]).map(|counts| {
        let output = counts["candidates"]
            .as_u64()
            .map(|said| said.saturating_add(counts["thoughts"].as_u64().unwrap_or(0)));
        tokens(&counts["prompt"], &counts["cached"], output)
    });
    Some(Said {
        text: Ok(text.to_owned()),
        cost_usd: None,
        tokens: each.sum(),
    })
}
