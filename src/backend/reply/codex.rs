//! Reads the output of `codex exec --json`.

use super::{Parsed, events, tokens};
use crate::model::metadata::Reason;

pub fn read(output: &str) -> Option<Parsed> {
    if let Some(message) = error_message(output) {
        if message.contains("ran out of room") {
            return Some(Parsed::failed(Reason::TooLong));
        }
        return None;
    }
    let events = events(output, "");
    let turn = events
        .iter()
        .rfind(|event| event["type"] == "turn.completed")?;
    let usage = &turn["usage"];
    let last = events.iter().rfind(|event| {
        event["type"] == "item.completed" && event["item"]["type"] == "agent_message"
    });
    Some(Parsed {
        text: Ok(last
            .and_then(|event| event["item"]["text"].as_str())
            .unwrap_or_default()
            .to_owned()),
        cost_usd: None,
        tokens: tokens(
            &usage["input_tokens"],
            &usage["cached_input_tokens"],
            usage["output_tokens"].as_u64(),
        ),
    })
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
