//! Reads the output of `codex exec --json`.

use super::{Said, events, tokens};
use crate::model::metadata::Reason;

pub fn read(output: &str) -> Option<Said> {
    if let Some(complaint) = complaint(output) {
        return complaint
            .contains("ran out of room")
            .then(|| Said::failed(Reason::TooLong));
    }
    let events = events(output, "");
    let usage = &events
        .iter()
        .rfind(|event| event["type"] == "turn.completed")?["usage"];
    let last = events.iter().rfind(|event| {
        event["type"] == "item.completed" && event["item"]["type"] == "agent_message"
    });
    Some(Said {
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
pub fn complaint(output: &str) -> Option<String> {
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

/// Why its sandbox did not start, if it ran commands and that stopped every one.
pub fn sandbox_fault(output: &str) -> Option<String> {
    let events = events(output, "");
    let finished = events
        .iter()
        .filter(|event| event["type"] == "item.completed")
        .map(|event| &event["item"]);
    let faults = finished
        .filter(|item| item["type"] == "command_execution")
        .map(|item| {
            let said = item["aggregated_output"]
                .as_str()?
                .lines()
                .next()
                .filter(|_| item["exit_code"] != 0)?;
            ["bwrap: ", "error building bubblewrap"]
                .iter()
                .any(|start| said.starts_with(start))
                .then(|| said.to_owned())
        });
    faults.collect::<Option<Vec<_>>>()?.pop()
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
