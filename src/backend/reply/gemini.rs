//! Reads the JSON of `gemini -o json`: its answer, or the error that ends its stderr.

use serde_json::Value;

use super::{Parsed, tokens};
use crate::model::metadata::Reason;

pub fn read(output: &str) -> Option<Parsed> {
    let output: Value = serde_json::from_str(output).ok()?;
    if let Some(error) = output.get("error") {
        let is_too_long = error["message"]
            .as_str()
            .is_some_and(|message| message.contains("token count exceeds"));
        return if error["type"] == "FatalTurnLimitedError" {
            Some(Parsed::failed(Reason::OutOfTurns))
        } else if is_too_long {
            Some(Parsed::failed(Reason::TooLong))
        } else {
            None
        };
    }
    let text = output["response"].as_str()?;
    let models = output["stats"]["models"].as_object()?;
    // If Gemini CLI itself finds the prompt too long, it reports success without asking any model.
    if models.is_empty() && text.is_empty() {
        return Some(Parsed::failed(Reason::TooLong));
    }
    let tokens_by_model = models.values().map(|model| {
        let counts = &model["tokens"];
        let output = counts["candidates"]
            .as_u64()
            .map(|answer| answer.saturating_add(counts["thoughts"].as_u64().unwrap_or(0)));
        tokens(&counts["prompt"], &counts["cached"], output)
    });
    Some(Parsed {
        text: Ok(text.to_owned()),
        cost_usd: None,
        tokens: tokens_by_model.sum(),
    })
}
