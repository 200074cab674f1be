//! The one parser over a response, shared by live and replay: its text, its cost and its tokens.

pub(super) mod api;
pub(super) mod claude_code;
pub(super) mod codex;
pub(super) mod gemini;

pub use claude_code::ClaudeResult;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::config::Prices;
use crate::envelope::Envelope;
use crate::error::{Error, Result};
use crate::model::metadata::Reason;
use crate::model::spend::{Charge, Tokens};

/// The forms of output that are recorded. An envelope stores the variant's name in kebab case, so
/// no variant may be renamed.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Form {
    /// The output is the answer itself.
    Text,
    ClaudeCode,
    Codex,
    Gemini,
    Anthropic,
    Openai,
}

impl Form {
    pub fn name(self) -> String {
        let name = json!(self);
        name.as_str()
            .expect("a unit variant is a string")
            .to_owned()
    }

    fn named(name: &str) -> Option<Self> {
        Self::deserialize(json!(name)).ok()
    }

    /// `None` if the output is not a whole answer in this form.
    pub fn read(self, output: &str) -> Option<Parsed> {
        match self {
            Form::Text => Some(Parsed {
                text: Ok(output.to_owned()),
                cost_usd: None,
                tokens: None,
            }),
            Form::ClaudeCode => claude_code::read(output),
            Form::Codex => codex::read(output),
            Form::Gemini => gemini::read(output),
            Form::Anthropic => api::anthropic(output),
            Form::Openai => api::openai(output),
        }
    }
}

pub struct Reply {
    /// What the model said, or why it said nothing that could be an answer.
    pub text: Result<String, Reason>,
    pub charge: Charge,
}

/// What an agent's output says, if it is one that is recorded.
pub(super) struct Parsed {
    pub text: Result<String, Reason>,
    cost_usd: Option<f64>,
    tokens: Option<Tokens>,
}

impl Parsed {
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
    let Some(form) = Form::named(&response.form) else {
        let problem = format!(
            "envelope {} holds a response of the unknown form `{}`",
            envelope.key().short(),
            response.form
        );
        return Err(Error::input(problem).hint("upgrade relo"));
    };
    let parsed = form.read(&response.output);
    let Parsed {
        text,
        cost_usd,
        tokens,
    } = parsed.unwrap_or(Parsed::failed(Reason::Malformed));
    let text = match text {
        Ok(text) if text.trim().is_empty() => Err(Reason::Empty),
        other => other,
    };
    Ok(Reply {
        text,
        charge: Charge {
            envelope: Some(envelope.key().to_string()),
            cost_usd: cost_usd.or_else(|| prices.get(&request.agent, &request.model)?.cost(tokens)),
            duration_seconds: response.duration_ms.map(|ms| ms as f64 / 1000.0),
            tokens,
        },
    })
}

/// Parses each line that consists of `prefix` and then JSON, and skips the others.
fn events(output: &str, prefix: &str) -> Vec<Value> {
    output
        .lines()
        .filter_map(|line| serde_json::from_str(line.strip_prefix(prefix)?).ok())
        .collect()
}

/// Reads token counts in which `input` includes the tokens that were read from the cache.
fn tokens(input: &Value, cached: &Value, output: Option<u64>) -> Option<Tokens> {
    let cache_read = cached.as_u64().unwrap_or(0);
    Some(Tokens {
        input_uncached: input.as_u64()?.saturating_sub(cache_read),
        cache_creation: 0,
        cache_read,
        output_tokens: output?,
    })
}
