//! Reads the output of `codex exec --json`.

use super::{Said, events, tokens};
use crate::model::metadata::Reason;

pub const FORM: &str = "codex";

pub fn read(output: &str) -> Option<Said> {
    if let Some(complaint) = complaint(output) {
        return complaint.contains("ran out of room").then(|| Said::failed(Reason::TooLong));
    }
    let events = events(output, "");
    let usage = &events.iter().rfind(|event| event["type"] == "turn.completed")?["usage"];
    let last =
        events.iter().rfind(|event| event["type"] == "item.completed" && event["item"]["type"] == "agent_message");
    Some(Said {
        text: Ok(last.and_then(|event| event["item"]["text"].as_str()).unwrap_or_default().to_owned()),
        cost_usd: None,
        tokens: tokens(&usage["input_tokens"], &usage["cached_input_tokens"], usage["output_tokens"].as_u64()),
    })
}

/// Why the turn failed. Mere `error` events also occur in turns that succeed.
pub fn complaint(output: &str) -> Option<String> {
    let failed = events(output, "").into_iter().rfind(|event| event["type"] == "turn.failed")?;
    Some(failed["error"]["message"].as_str().unwrap_or_default().to_owned())
}

/// Whether it ran commands, and its sandbox failed to start for every one.
pub fn lacks_sandbox(output: &str) -> bool {
    let events = events(output, "");
    let finished = events.iter().filter(|event| event["type"] == "item.completed").map(|event| &event["item"]);
    let mut commands = finished.filter(|item| item["type"] == "command_execution").peekable();
    commands.peek().is_some()
        && commands.all(|item| {
            item["exit_code"] != 0 && item["aggregated_output"].as_str().is_some_and(|said| said.starts_with("bwrap: "))
        })
}
