//! The one parser over a response, shared by live and replay: its text, its cost and its tokens.

pub(super) mod api;
pub(super) mod claude_code;
pub(super) mod codex;
pub(super) mod gemini;

pub use claude_code::ClaudeResult;
use serde_json::Value;

use crate::config::Prices;
use crate::envelope::{Envelope, Response};
use crate::error::{Error, Result};
use crate::model::metadata::Reason;
use crate::model::spend::{Charge, Tokens};

pub struct Reply {
    /// What the model said, or why it said nothing that could be an answer.
    pub text: Result<String, Reason>,
    pub charge: Charge,
}

/// What an agent's output says, if it is one that is recorded.
pub(super) struct Said {
    pub text: Result<String, Reason>,
    cost_usd: Option<f64>,
    tokens: Option<Tokens>,
}

impl Said {
    fn failed(reason: Reason) -> Self {
        Self {
            text: Err(reason),
            cost_usd: None,
            tokens: None,
        }
    }
}

/// A cost that the agent does not state comes from `prices`.
pub fn read(envelope: &Envelope, prices: &Prices) -> Result<Reply> {
    let (request, response) = (envelope.request(), envelope.response());
    let said = match response.form.as_str() {
        Response::TEXT => Some(Said {
            text: Ok(response.output.clone()),
            cost_usd: None,
            tokens: None,
        }),
        claude_code::FORM => claude_code::read(&response.output),
        codex::FORM => codex::read(&response.output),
        gemini::FORM => gemini::read(&response.output),
        api::ANTHROPIC => api::anthropic(&response.output),
        api::OPENAI => api::openai(&response.output),
        form => {
            let problem = format!(
                "envelope {} holds a response of the unknown form `{form}`",
                envelope.key().short()
            );
            return Err(Error::input(problem).hint("upgrade relo"));
        }
    };
    let Said {
        text,
        cost_usd,
        tokens,
    } = said.unwrap_or(Said::failed(Reason::Malformed));
    Ok(Reply {
        text: text.and_then(|text| {
            if text.trim().is_empty() {
                Err(Reason::Empty)
            } else {
                Ok(text)
            }
        }),
        charge: Charge {
            envelope: Some(envelope.key().to_string()),
            cost_usd: cost_usd.or_else(|| prices.get(&request.agent, &request.model)?.of(tokens)),
            duration_seconds: response.duration_ms.map(|ms| ms as f64 / 1000.0),
            tokens,
        },
    })
}

/// The JSON among some lines, each of which may start with `start`.
fn events(output: &str, start: &str) -> Vec<Value> {
    output
        .lines()
        .filter_map(|line| serde_json::from_str(line.strip_prefix(start)?).ok())
        .collect()
}

/// For counts whose input includes what was read from the cache.
fn tokens(input: &Value, cached: &Value, output: Option<u64>) -> Option<Tokens> {
    let cache_read = cached.as_u64().unwrap_or(0);
    Some(Tokens {
        input_uncached: input.as_u64()?.saturating_sub(cache_read),
        cache_creation: 0,
        cache_read,
        output_tokens: output?,
    })
}
