//! How long a prompt a model can take, so that the plan can name the requests that will not fit.
//!
//! A review's request is known only once the split is, so a plan that is made before `relo split` cannot name it.

use crate::config::{Agent, Config};
use crate::envelope::Request;
use crate::model::plan::OversizedCall;
use crate::model::role::LONG_CONTEXT;

/// Code usually has fewer, so the estimate errs towards a prompt that fits.
const BYTES_PER_TOKEN: u64 = 4;

/// What the models with the largest contexts take. It is assumed of every model that is not listed.
const LARGEST: u64 = 1_000_000;

/// `None` if the request's prompts will probably fit.
pub fn overflow(config: &Config, slot: &str, request: &Request) -> Option<OversizedCall> {
    let agent = config.agent_named(&request.agent);
    // A program that names no model may be a linter, which has no context to fill.
    if matches!(agent, Ok(Agent::Command(_) | Agent::Tool(_))) && request.model.is_empty() {
        return None;
    }
    let is_claude_code = matches!(agent, Ok(Agent::ClaudeCode { .. }));
    let context_tokens = tokens(&request.model, is_claude_code);
    let bytes = request.system_prompt.len() + request.user_prompt.len();
    let estimated_tokens = bytes as u64 / BYTES_PER_TOKEN;
    if estimated_tokens <= context_tokens {
        return None;
    }
    let model = if request.model.is_empty() {
        &request.agent
    } else {
        &request.model
    };
    Some(OversizedCall {
        slot: slot.to_owned(),
        model: model.clone(),
        estimated_tokens,
        context_tokens,
    })
}

fn tokens(model: &str, is_claude_code: bool) -> u64 {
    let is_any = |names: &[&str]| names.iter().any(|name| model.contains(name));
    if model.ends_with(LONG_CONTEXT) {
        LARGEST
    } else if is_any(&["haiku-4", "sonnet-4-5", "opus-4-5"])
        || (is_claude_code && is_any(&["sonnet-4-6", "opus-4-6"]))
    {
        200_000
    } else if is_any(&["gpt-4o"]) {
        128_000
    } else {
        LARGEST
    }
}
