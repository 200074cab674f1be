//! Reads the JSON of `claude -p`.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::Parsed;
use crate::model::metadata::Reason;
use crate::model::spend::Tokens;

pub fn read(output: &str) -> Option<Parsed> {
    ClaudeResult::find(output).map(|result| Parsed {
        text: result.text(),
        cost_usd: result.total_cost_usd,
        tokens: result.tokens(),
        model: result.served_model(),
        unknown_finish: None,
    })
}

/// How a run of Claude Code ended, if it ended in a way that is recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Completed,
    Failed(Reason),
}

/// The `result` event of Claude Code's output.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct ClaudeResult {
    result: Option<String>,
    errors: Vec<Value>,
    is_error: bool,
    num_turns: Option<u64>,
    stop_reason: Option<String>,
    pub terminal_reason: Option<String>,
    pub api_error: Option<String>,
    pub api_error_status: Option<u16>,
    pub total_cost_usd: Option<f64>,
    usage: Option<Usage>,
    #[serde(rename = "modelUsage")]
    model_usage: BTreeMap<String, Usage>,
    #[serde(skip)]
    pub version: Option<String>,
    /// When a usage limit ends.
    #[serde(skip)]
    pub resets_at: Option<Timestamp>,
    /// The model that wrote the last message, if the output has the messages.
    #[serde(skip)]
    last_model: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub(super) struct Usage {
    #[serde(alias = "inputTokens")]
    input_tokens: Option<u64>,
    #[serde(alias = "outputTokens")]
    output_tokens: Option<u64>,
    #[serde(alias = "cacheCreationInputTokens")]
    cache_creation_input_tokens: Option<u64>,
    #[serde(alias = "cacheReadInputTokens")]
    cache_read_input_tokens: Option<u64>,
}

impl Usage {
    pub(super) fn tokens(&self) -> Option<Tokens> {
        Some(Tokens {
            input_uncached: self.input_tokens?,
            output_tokens: self.output_tokens?,
            // The cache counts are parts of the input, and are left out when no cache was used.
            cache_creation: self.cache_creation_input_tokens.unwrap_or(0),
            cache_read: self.cache_read_input_tokens.unwrap_or(0),
        })
    }
}

impl ClaudeResult {
    /// The output is one object, an array of events, or one event a line.
    pub fn find(output: &str) -> Option<Self> {
        let events: Vec<Value> = match serde_json::from_str(output) {
            Ok(Value::Array(events)) => events,
            Ok(event) => vec![event],
            Err(_) => super::events(output, ""),
        };
        let version = events
            .iter()
            .find_map(|event| Some(event["claude_code_version"].as_str()?.to_owned()));
        let result = events.iter().rfind(|event| event["type"] == "result")?;
        let resets_at = events.iter().rev().find_map(|event| {
            Timestamp::from_second(event["rate_limit_info"]["resetsAt"].as_i64()?).ok()
        });
        let mut result = Self {
            version,
            resets_at,
            last_model: last_model(&events),
            ..Self::deserialize(result).ok()?
        };
        // A reply that passes the output limit goes on in further messages, and `result` is only the last.
        let whole = last_reply(&events);
        if result
            .result
            .as_deref()
            .is_some_and(|last| !last.is_empty() && whole.trim_end().ends_with(last.trim_end()))
        {
            result.result = Some(whole);
        }
        Some(result)
    }

    /// `None` if no model answered: a transport failure, or a limit that is not part of the request.
    pub fn ending(&self) -> Option<Ending> {
        if self.stop_reason.as_deref() == Some("refusal") {
            Some(Ending::Failed(Reason::Refused))
        } else if self.api_error.as_deref() == Some("prompt_too_long") {
            Some(Ending::Failed(Reason::TooLong))
        } else if self.terminal_reason.as_deref() == Some("max_turns") {
            Some(Ending::Failed(Reason::OutOfTurns))
        } else if self.is_error || self.num_turns == Some(0) {
            None
        } else {
            Some(Ending::Completed)
        }
    }

    pub fn text(&self) -> Result<String, Reason> {
        match self.ending() {
            Some(Ending::Completed) => Ok(self.result.clone().unwrap_or_default()),
            Some(Ending::Failed(reason)) => Err(reason),
            None => Err(Reason::Malformed),
        }
    }

    pub fn error_message(&self) -> &str {
        let message = self
            .result
            .as_deref()
            .or(self.errors.first().and_then(Value::as_str))
            .or(self.terminal_reason.as_deref());
        message
            .and_then(|message| message.lines().next())
            .unwrap_or("it gave no reason")
    }

    /// Without the messages, the model that wrote most is taken to have answered.
    fn served_model(&self) -> Option<String> {
        let models = self.model_usage.iter();
        let busiest = models.max_by_key(|(_, usage)| usage.output_tokens);
        let model = self.last_model.as_ref().or(busiest.map(|(name, _)| name));
        model.cloned()
    }

    /// The tokens of every model that took part.
    pub fn tokens(&self) -> Option<Tokens> {
        if self.model_usage.is_empty() {
            self.main_model_tokens()
        } else {
            self.model_usage.values().map(Usage::tokens).sum()
        }
    }

    /// The tokens of the main model alone, which is how the original artifact counts them.
    pub fn main_model_tokens(&self) -> Option<Tokens> {
        self.usage?.tokens()
    }
}

/// Claude Code's own messages, such as errors, name the model `<synthetic>`.
fn last_model(events: &[Value]) -> Option<String> {
    let mut models = events
        .iter()
        .filter_map(|event| event["message"]["model"].as_str());
    let model = models.rfind(|model| *model != "<synthetic>")?;
    Some(model.to_owned())
}

/// All that the model said after its last use of a tool.
fn last_reply(events: &[Value]) -> String {
    let messages = events.iter().filter(|event| event["type"] == "assistant");
    let blocks: Vec<&Value> = messages
        .filter_map(|event| event["message"]["content"].as_array())
        .flatten()
        .collect();
    let last = blocks
        .rsplit(|block| block["type"] == "tool_use")
        .next()
        .unwrap_or_default();
    last.iter()
        .filter_map(|block| block["text"].as_str())
        .collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::backend::reply::{self, Reply};
    use crate::envelope::{Envelope, Request, Response};

    fn reply(output: &str) -> Reply {
        let response = Response {
            form: reply::Form::ClaudeCode.name(),
            ..Response::text(output, None)
        };
        reply::read(
            &Envelope::new("", Request::default(), response),
            &Default::default(),
        )
        .unwrap()
    }

    #[test]
    fn all_three_shapes_are_read_and_every_model_is_counted() {
        let used =
            |input| json!({"inputTokens": input, "outputTokens": 2, "cacheReadInputTokens": 3});
        let result = json!({"type": "result", "result": "Hi", "total_cost_usd": 0.5,
            "usage": {"input_tokens": 10, "output_tokens": 2}, "modelUsage": {"main": used(10), "small": used(1)}});
        let init = json!({"type": "system"});
        for output in [
            format!("{result:#}"),
            format!("[{init},{result}]"),
            format!("{init}\nnoise\n{result}\n"),
        ] {
            let reply = reply(&output);
            assert_eq!(reply.text.as_deref(), Ok("Hi"));
            assert_eq!(reply.charge.cost_usd, Some(0.5));
            assert_eq!(
                reply.charge.tokens,
                Some(Tokens {
                    input_uncached: 11,
                    cache_creation: 0,
                    cache_read: 6,
                    output_tokens: 4
                })
            );
        }
    }

    #[test]
    fn a_reply_in_several_pieces_is_joined() {
        let said = |block| json!({"type": "assistant", "message": {"content": [block]}});
        let events = [
            said(json!({"type": "text", "text": "I will look."})),
            said(json!({"type": "tool_use"})),
            said(json!({"type": "text", "text": "{\"a\":"})),
            json!({"type": "user", "message": {"content": [{"type": "text", "text": "Go on."}]}}),
            said(json!({"type": "text", "text": " 1}"})),
            json!({"type": "result", "result": " 1}"}),
        ];
        assert_eq!(
            reply(&json!(events).to_string()).text.as_deref(),
            Ok("{\"a\": 1}")
        );
    }

    #[test]
    fn what_is_not_stated_is_unknown() {
        let reply = reply(r#"{"type": "result", "result": " "}"#);
        assert_eq!(reply.text, Err(Reason::Empty));
        assert_eq!((reply.charge.cost_usd, reply.charge.tokens), (None, None));
    }
}
