//! The one parser over a response, shared by live and replay: its text, its cost and its tokens.

pub(super) mod api;
pub(super) mod claude_code;
pub(super) mod codex;
mod doubt;
mod finish;
pub(super) mod gemini;
pub(super) mod prompt_cut;
pub(super) mod rejection;
mod thinking;

pub use claude_code::ClaudeResult;
pub use doubt::Doubt;
use prompt_cut::PromptCut;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::config::{Price, Prices};
use crate::envelope::Envelope;
use crate::envelope::tool::ToolRun;
use crate::error::{Error, Result};
use crate::model::metadata::Reason;
use crate::model::recipe::Recipe;
use crate::model::spend::{Charge, Tokens};

/// The forms of output that are recorded. An envelope stores the variant's name in kebab case, so
/// no variant may be renamed.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Form {
    /// The output is the answer itself.
    Text,
    ClaudeCode,
    Codex,
    Gemini,
    Anthropic,
    Openai,
    /// A review tool's output, with its exit code.
    Tool,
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
    pub fn read(self, recipe: Recipe, output: &str) -> Option<Parsed> {
        match self {
            Form::Text => Some(Parsed::answer(output.to_owned())),
            Form::ClaudeCode => claude_code::read(output),
            Form::Codex => codex::read(recipe, output),
            Form::Gemini => gemini::read(output),
            Form::Anthropic => api::anthropic(recipe, output),
            Form::Openai => api::openai(recipe, output),
            Form::Tool => {
                let run: ToolRun = serde_json::from_str(output).ok()?;
                Some(Parsed::answer(run.output))
            }
        }
    }

    fn is_read_alike_by_every_recipe(self) -> bool {
        matches!(self, Form::Text | Form::ClaudeCode | Form::Gemini)
    }
}

pub struct Reply {
    /// What the model said, or why it said nothing that could be an answer.
    pub text: Result<String, Reason>,
    pub charge: Charge,
    /// The model that answered, if the agent says so.
    pub served_model: Option<String>,
    /// The price that the config gives its model.
    pub price: Option<Price>,
    pub doubts: Vec<Doubt>,
}

/// What an agent's output says, if it is one that is recorded.
#[derive(Clone)]
pub(super) struct Parsed {
    pub text: Result<String, Reason>,
    cost_usd: Option<f64>,
    pub tokens: Option<Tokens>,
    model: Option<String>,
    unknown_finish: Option<String>,
}

impl Parsed {
    fn answer(text: String) -> Self {
        Self {
            text: Ok(text),
            ..Self::failed(Reason::Empty)
        }
    }

    fn failed(reason: Reason) -> Self {
        Self {
            text: Err(reason),
            cost_usd: None,
            tokens: None,
            model: None,
            unknown_finish: None,
        }
    }
}

/// Reads an answer as well as we can. That suits all that enters no key and no stored file, such as a cap on spending.
pub fn read(envelope: &Envelope, prices: &Prices) -> Result<Reply> {
    read_by(Recipe::NEWEST, envelope, prices)
}

/// Reads an answer as `recipe` does. A cost that the agent does not state comes from `prices`.
pub fn read_by(recipe: Recipe, envelope: &Envelope, prices: &Prices) -> Result<Reply> {
    let response = envelope.response();
    let Some(form) = Form::named(&response.form) else {
        let problem = format!(
            "envelope {} holds a response of the unknown form `{}`",
            envelope.key().short(),
            response.form
        );
        return Err(Error::input(problem).hint("upgrade relo"));
    };
    let parse = |recipe| {
        let parsed = form.read(recipe, &response.output);
        parsed.unwrap_or(Parsed::failed(Reason::Malformed))
    };
    let request = envelope.request();
    let price = prices.get(&request.agent, &request.model);
    let parsed = parse(recipe);
    // What is corrected below are the habits of models.
    if form == Form::Tool {
        return Ok(as_it_stands(envelope, parsed, price));
    }
    if recipe != Recipe::One {
        return Ok(corrected(envelope, form, parsed, price));
    }
    let parsed_rightly = if form.is_read_alike_by_every_recipe() {
        parsed.clone()
    } else {
        parse(Recipe::NEWEST)
    };
    let right = corrected(envelope, form, parsed_rightly, price);
    let mut reply = as_it_stands(envelope, parsed, price);
    reply.doubts = doubt::misreadings(&reply, &right);
    for doubt in right.doubts {
        if matches!(doubt, Doubt::PromptCut | Doubt::PromptLikelyCut) {
            reply.doubts.push(doubt);
        }
    }
    Ok(reply)
}

/// From recipe 2 on, thinking is no part of an answer, and an answer to a part of the prompt is none.
fn corrected(envelope: &Envelope, form: Form, mut parsed: Parsed, price: Option<Price>) -> Reply {
    let mut doubts = Vec::new();
    doubts.extend(parsed.unknown_finish.take().map(Doubt::UnknownFinish));
    parsed.text = parsed
        .text
        .and_then(|text| thinking::remove(&text).ok_or(Reason::Malformed));
    let counted = parsed.tokens.map_or(0, |tokens| tokens.input());
    match prompt_cut::detect(envelope.request(), counted) {
        Some(PromptCut::Certain) => {
            parsed.text = Err(Reason::TooLong);
            doubts.push(Doubt::PromptCut);
        }
        Some(PromptCut::Likely) => doubts.push(Doubt::PromptLikelyCut),
        None => {}
    }
    let price = match form {
        Form::Anthropic => price.map(Price::with_anthropic_cache_rates),
        _ => price,
    };
    Reply {
        doubts,
        ..as_it_stands(envelope, parsed, price)
    }
}

fn as_it_stands(envelope: &Envelope, parsed: Parsed, price: Option<Price>) -> Reply {
    let text = match parsed.text {
        Ok(text) if text.trim().is_empty() => Err(Reason::Empty),
        other => other,
    };
    let duration_ms = envelope.response().duration_ms;
    Reply {
        text,
        charge: Charge {
            envelope: Some(envelope.key().to_string()),
            cost_usd: parsed.cost_usd.or_else(|| price?.cost(parsed.tokens)),
            duration_seconds: duration_ms.map(|ms| ms as f64 / 1000.0),
            tokens: parsed.tokens,
        },
        served_model: parsed.model,
        price,
        doubts: Vec::new(),
    }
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

/// Moves the input tokens that were written to the cache, which cost more, to a count of their own.
fn with_cache_writes(tokens: Tokens, written: &Value) -> Tokens {
    let cache_creation = written.as_u64().unwrap_or(0).min(tokens.input_uncached);
    Tokens {
        input_uncached: tokens.input_uncached - cache_creation,
        cache_creation,
        ..tokens
    }
}
