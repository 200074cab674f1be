//! Recognises the errors that count as an answer, because the same prompt would always get them.

use serde_json::Value;

use crate::model::metadata::Reason;

/// How services say that a prompt is too long, in lower case.
const TOO_LONG: [&str; 22] = [
    "context_length_exceeded",
    "exceed_context_size",
    "prompt is too long",
    "maximum context length",
    "token count exceeds",
    ") exceeds the maximum number of tokens",
    "exceed context limit",
    "exceeds the context",
    "exceeds the available context",
    "longer than the context length",
    "longer than the maximum model length",
    "longer than the model's context",
    "maximum prompt length",
    "input is too long",
    "prompt exceeds max length",
    "reduce the length of the messages",
    "range of input length",
    "exceeded model token limit",
    "string_above_max_length",
    "request_too_large",
    "payload too large",
    "entity too large",
];

/// How services say that a filter has stopped a prompt, in lower case.
const REFUSED: [&str; 12] = [
    "content_filter",
    "content filtering policy",
    "content_policy_violation",
    "content management policy",
    "content exists risk",
    "data_inspection_failed",
    "datainspectionfailed",
    "prohibited_content",
    "cybersecurity risk",
    "cyber_policy",
    "violating our usage policy",
    "input was flagged",
];

/// The error in a body. It is under `error`, in an array as Gemini has it, or the body itself as vLLM has it.
pub fn error_in(body: &Value) -> Option<&Value> {
    let body = body.get(0).unwrap_or(body);
    match body.get("error") {
        Some(error) if !error.is_null() => Some(error),
        _ if body["message"].is_string() || body.get("detail").is_some() => Some(body),
        _ => None,
    }
}

/// Why the prompt was rejected, if `error` says that the prompt itself is the cause.
pub fn reason(error: &str) -> Option<Reason> {
    let error = error.to_lowercase();
    if TOO_LONG.iter().any(|sign| error.contains(sign)) {
        Some(Reason::TooLong)
    } else if REFUSED.iter().any(|sign| error.contains(sign)) {
        Some(Reason::Refused)
    } else {
        None
    }
}
