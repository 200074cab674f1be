//! Reads the output of `codex exec --json`.

use serde_json::Value;

use super::{Parsed, events, rejection, tokens, with_cache_writes};
use crate::model::metadata::Reason;
use crate::model::recipe::Recipe;

pub fn read(recipe: Recipe, output: &str) -> Option<Parsed> {
    if let Some(message) = error_message(output) {
        if message.contains("ran out of room") {
            return Some(Parsed::failed(Reason::TooLong));
        }
        return rejection::reason(&message).map(Parsed::failed);
    }
    let events = events(output, "");
    let turn = events
        .iter()
        .rfind(|event| event["type"] == "turn.completed")?;
    let usage = &turn["usage"];
    let last = events.iter().rfind(|event| {
        event["type"] == "item.completed" && event["item"]["type"] == "agent_message"
    });
    let text = last.and_then(|event| event["item"]["text"].as_str());
    let tokens = tokens(
        &usage["input_tokens"],
        &usage["cached_input_tokens"],
        usage["output_tokens"].as_u64(),
    );
    Some(Parsed {
        tokens: match recipe {
            Recipe::One => tokens,
            _ => tokens.map(|tokens| with_cache_writes(tokens, &usage["cache_write_input_tokens"])),
        },
        model: events.iter().rev().find_map(rerouted_to),
        ..Parsed::answer(text.unwrap_or_default().to_owned())
    })
}

/// Codex names a model only if it is not the one asked for, as in `model rerouted: one -> other (Capacity)`.
fn rerouted_to(event: &Value) -> Option<String> {
    let models = event["item"]["message"]
        .as_str()?
        .strip_prefix("model rerouted: ")?;
    let (_, served) = models.split_once(" -> ")?;
    Some(served.split_whitespace().next()?.to_owned())
}

/// Why the turn failed. Mere `error` events also occur in turns that succeed.
pub fn error_message(output: &str) -> Option<String> {
    let failed = events(output, "")
        .into_iter()
        .rfind(|event| event["type"] == "turn.failed")?;
    Some(
        failed["error"]["message"]
            .as_str()
            .unwrap_or_default()
            .to_owned(),
    )
}

/// The sandbox's error, if Codex ran commands and every one failed because the sandbox did not start.
pub fn sandbox_fault(output: &str) -> Option<String> {
    let mut last_fault = None;
    for event in events(output, "") {
        let item = &event["item"];
        if event["type"] != "item.completed" || item["type"] != "command_execution" {
            continue;
        }
        let first_line = item["aggregated_output"].as_str()?.lines().next()?;
        let is_from_sandbox = first_line.starts_with("bwrap: ")
            || first_line.starts_with("error building bubblewrap");
        if item["exit_code"] == 0 || !is_from_sandbox {
            return None;
        }
        last_fault = Some(first_line.to_owned());
    }
    last_fault
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_file_that_quotes_the_sandbox_is_no_fault_of_it() {
        let ran = |code| {
            let item = json!({"type": "command_execution", "exit_code": code, "aggregated_output": "bwrap: no\n"});
            format!("{}\n", json!({"type": "item.completed", "item": item}))
        };
        assert_eq!(sandbox_fault(&ran(1)).as_deref(), Some("bwrap: no"));
        assert_eq!(
            [ran(0), ran(1) + &ran(0), String::new()].map(|output| sandbox_fault(&output)),
            [None, None, None]
        );
    }
}
